#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright {

/// Turns `x[e / B][e % B]` into `x[0][e]`, for a dense input of a function whose rows have B
/// elements. That is the same element, and its loads then run on without a gap.
void flatten_reads(Kernel& kernel);

}  // namespace tilewright
