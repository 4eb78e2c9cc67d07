#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c::cxx {

/// True for what the standard library declares.
bool is_standard(const clang::DeclContext* scope);

/// Conditions for the top of the file, under which it is preprocessed as it was here. They speak of
/// the macros that the user's files use, and of those that the libraries of the `inlined` functions
/// test.
Glue::Environment environment_of(const Syntax& syntax,
                                 const std::vector<const clang::FunctionDecl*>& inlined);

/// Repeats the user's conditions at the end of the file, for what only a header or the include path
/// decides.
void add_outcomes_at_end(const Syntax& syntax, Glue::Premises& premises);

}  // namespace tilewright::clang_c::cxx
