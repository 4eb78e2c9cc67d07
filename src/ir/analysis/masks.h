#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright {

/// Turns comparisons of iterators into tests (conditions.h), which need no lanes of 64 bits.
void make_index_tests(Kernel& kernel);

/// Sets `mask` in each reduction whose terms a comparison of iterators turns into its identity, as
/// `select(u <= t, ..., -inf)` does in a maximum. Assumes an untiled kernel.
void find_masks(Kernel& kernel);

}  // namespace tilewright
