#pragma once

#include "frontend/c/source.h"
#include "frontend/c/syntax.h"

namespace tilewright::clang_c {

/// Offers what is marked, and in a file without marks each nest that looks worth optimizing.
/// Throws Error for a mark without a partner, and for a faulty `#pragma tilewright`.
void offer_regions(const Syntax& syntax, const Optimizer& optimize);

}  // namespace tilewright::clang_c
