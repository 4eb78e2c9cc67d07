#pragma once

#include <vector>

#include "frontend/c/source.h"
#include "frontend/c/syntax.h"

namespace tilewright::clang_c {

/// Pairs the marks, and lifts what lies between them. Throws Error for a mark without a partner.
std::vector<Region> find_regions(const Syntax& syntax);

}  // namespace tilewright::clang_c
