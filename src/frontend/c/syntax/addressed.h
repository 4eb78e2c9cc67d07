#pragma once

#include <set>

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// The variables that a pointer or a reference may lead to, by what this function does.
std::set<const clang::VarDecl*> addressed_variables(const Syntax& syntax,
                                                    const clang::FunctionDecl* function);

}  // namespace tilewright::clang_c
