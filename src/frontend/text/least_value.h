#pragma once

#include "frontend/text/loop.h"

// Bounds an index over a nest by intervals, for the subscripts that isl cannot take.
namespace tilewright::text {

/// True where no loop's range depends on another loop.
bool is_box(const Loops& loops);

/// A value in the sizes alone that `index` never falls below. Assumes what `values_of` does.
Index least_value(const Index& index, const Loops& loops);

}  // namespace tilewright::text
