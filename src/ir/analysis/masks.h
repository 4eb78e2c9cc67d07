#pragma once

#include "ir/core/kernel.h"

namespace tilewright {

/// Sets `mask` in each reduction whose terms a comparison of iterators turns into its identity, as
/// `select(u <= t, ..., -inf)` does in a maximum. Assumes an untiled kernel.
void find_masks(Kernel& kernel);

}  // namespace tilewright
