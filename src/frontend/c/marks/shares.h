#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// True for `omp for` and `omp parallel for`.
bool shares_loop(const Directives::Line& line);

/// Makes the region a thread's part of the loop under `pragma`. Throws a located Error where its
/// clauses or its loops do not allow that.
Share read_share(const Syntax& syntax, const Directives::Line& pragma, Scop& scop);

}  // namespace tilewright::clang_c
