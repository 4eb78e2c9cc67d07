#pragma once

#include "plan/strategies/draft.h"

namespace tilewright::plan {

/// The sizes of a function that turn its products into those of a matrix and a vector where they
/// are 1. Nothing is reused there, so packing and the usual vector loop would lose half the speed.
Names unit_sizes(const Draft& draft);

}  // namespace tilewright::plan
