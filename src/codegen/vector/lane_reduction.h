#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The code of a one-statement nest that is vectorized along a reduction. Assumes that every point
/// of its box is an instance.
c::Body lane_reduction(Unit& unit, const Nest& nest);

}  // namespace tilewright::codegen
