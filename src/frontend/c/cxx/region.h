#pragma once

#include "frontend/c/syntax/liveness.h"

namespace tilewright::clang_c::cxx {

/// Translates a region of C++ into C, and lifts that. Gives what lift() does for C, with the glue
/// by which C++ calls each kernel. Throws a located Error that says what is in the way.
std::vector<Lifted> lift_as_c(const Syntax& syntax, const Scop& scop, const Placement& placement,
                              const Liveness& liveness, const std::string& name);

}  // namespace tilewright::clang_c::cxx
