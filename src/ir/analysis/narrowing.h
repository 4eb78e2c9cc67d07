#pragma once

#include "ir/core/expr.h"

// How wide the lanes of a value must be.
namespace tilewright {

/// The same value with integer arithmetic in the narrowest type that gives the same bits.
Expr narrowed(const Expr& value);

/// The widest type, in bytes, among the parts of `value` that vary along `loop`, and its own.
int widest_along(const Expr& value, const std::string& loop, bool is_conditional = false);

}  // namespace tilewright
