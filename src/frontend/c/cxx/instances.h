#pragma once

#include "frontend/c/syntax/syntax.h"

// How the code that is added to a C++ file names its instantiations and variables.
namespace tilewright::clang_c::cxx {

/// All instantiations share one text, so their call site says which of them it is in. This sets
/// the two lists of types that then match. Throws Error where one could not be written.
void identify_instance(const Syntax& syntax, const clang::FunctionDecl* function, Glue& glue);

/// True where something else in the function has the name of `declared`, and may hide it.
bool has_namesake(const clang::FunctionDecl* function, const clang::NamedDecl* declared);

/// How any instantiation of `function` can name a variable that is not local. Empty where it
/// cannot.
std::string name_in(const Syntax& syntax, const clang::VarDecl* variable,
                    const clang::FunctionDecl* function);

}  // namespace tilewright::clang_c::cxx
