#pragma once

#include <string>
#include <vector>

#include "ir/core/expr.h"

namespace tilewright::clang_c {

/// The value of a function of C's library that has no effect, or null for any other.
Expr library_value(std::string name, Type result, const std::vector<Expr>& arguments);

}  // namespace tilewright::clang_c
