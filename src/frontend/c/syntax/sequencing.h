#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// Throws a located Error where one operand under `code` calls a function that stores to memory,
/// and another uses memory. C leaves their order open, and gcc and clang differ on it.
void require_one_order(const Syntax& syntax, const clang::Stmt* code);

}  // namespace tilewright::clang_c
