#pragma once

#include "frontend/c/source.h"
#include "frontend/c/syntax/liveness.h"

namespace tilewright::clang_c {

/// Lifts a region to a kernel with one nest for each of its top-level statements. A further kernel
/// is the same region for other `cases`. Throws a located Error that says what is in the way.
std::vector<Lifted> lift(const Syntax& syntax, const Scop& scop, const Liveness& liveness,
                         const std::string& name);

}  // namespace tilewright::clang_c
