#pragma once

#include "frontend/c/cxx/layouts.h"

namespace tilewright::clang_c::cxx {

/// Tests, for the end of the file, that the types, members and constants which `functions` name are
/// still what they were here. The standard library's are left to the environment.
Glue::Premises premises_of(const Syntax& syntax,
                           const std::vector<const clang::FunctionDecl*>& functions,
                           const Layouts::Uses& uses);

}  // namespace tilewright::clang_c::cxx
