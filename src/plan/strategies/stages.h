#pragma once

#include "plan/strategies/draft.h"

namespace tilewright::plan {

/// Keeps out of memory those tensors of a function that cost less to compute where they are read:
/// the pads of small windows, and values that are read once.
void merge_stages(Draft& draft);

/// Splits each iterator of a product that a subscript divides by a constant, as in a grouped or a
/// transposed convolution.
void divide_iterators(Draft& draft);

}  // namespace tilewright::plan
