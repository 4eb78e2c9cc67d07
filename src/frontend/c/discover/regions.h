#pragma once

#include "frontend/c/discover/syntax.h"
#include "frontend/c/source.h"

namespace tilewright::clang_c {

/// It offers what is marked, and in a file without marks each nest that looks worth optimizing.
/// Throws Error for a mark without a partner, and for a faulty `#pragma tilewright`.
Search search_in(const Syntax& syntax);

}  // namespace tilewright::clang_c
