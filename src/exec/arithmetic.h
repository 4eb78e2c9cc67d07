#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilewright/type.h"

// The interpreter's values, and what each operator does to them.
namespace tilewright::exec {

struct Number {
  Type type;
  double real = 0;
  int64_t integer = 0;

  bool is_true() const { return type.is_float() ? real != 0 : integer != 0; }
};

Number converted(Type type, const Number& value);
Number unary(const std::string& op, const Number& operand);
Number binary(const std::string& op, const Number& left, const Number& right);
Number math(const std::string& function, const std::vector<Number>& arguments);

}  // namespace tilewright::exec
