#pragma once

#include <cstdint>
#include <functional>

#include "ir/core/expr.h"

// The interpreter's values, and what each operator does to them.
namespace tilewright::harness {

struct Number {
  Type type;
  double real = 0;
  int64_t integer = 0;

  bool is_true() const { return type.is_float() ? real != 0 : integer != 0; }
};

Number converted(Type type, const Number& value);

/// What C makes of `node`. `leaf` gives its scalars, indices and loads.
Number value_of(const Expr& node, const std::function<Number(const Expr&)>& leaf);

}  // namespace tilewright::harness
