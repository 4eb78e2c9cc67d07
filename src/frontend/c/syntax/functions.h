#pragma once

#include "frontend/c/syntax/syntax.h"

// The functions of a file, and whether their loops can be replaced.
namespace tilewright::clang_c {

/// Those that the main file defines.
std::vector<const clang::FunctionDecl*> defined_functions(const Syntax& syntax);

/// Those of the user's headers, where the text is not preprocessed.
std::vector<const clang::FunctionDecl*> included_functions(const Syntax& syntax);

/// True for a function from a header that this file makes no code for.
bool is_idle(const Syntax& syntax, const clang::FunctionDecl* function);

/// Throws Error where the function may not call generated code.
void require_plain_function(const Syntax& syntax, const clang::FunctionDecl* function);

/// Throws a located Error where a part of the function is missing from the tree or from its file.
void require_readable(const Syntax& syntax, const clang::FunctionDecl* function);

}  // namespace tilewright::clang_c
