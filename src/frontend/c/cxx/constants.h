#pragma once

#include "frontend/c/syntax/syntax.h"

// Where a constant's value depends on who works it out.
namespace tilewright::clang_c::cxx {

/// False where it has a complex product or quotient, which gcc and Clang round in other ways.
bool folds_alike(const clang::Expr* constant);

/// True where it may give another result while it is evaluated as a constant.
bool asks_if_constant(const clang::Expr* constant);

}  // namespace tilewright::clang_c::cxx
