#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c::cxx {

/// Throws a located Error where OpenMP gives each thread a copy of something that the region's
/// translation would take as shared.
void require_plain_sharing(const Syntax& syntax, const Scop& scop, const Extent& whole);

}  // namespace tilewright::clang_c::cxx
