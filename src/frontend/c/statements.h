#pragma once

#include "frontend/c/source.h"
#include "frontend/c/syntax.h"

namespace tilewright::clang_c {

/// Lifts a region to a kernel with one nest for each of its top-level statements.
/// Throws a located Error that says what is in the way.
Lifted lift(const Syntax& syntax, const Scop& scop, const std::string& name);

}  // namespace tilewright::clang_c
