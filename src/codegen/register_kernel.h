#pragma once

#include "codegen/unit.h"

namespace tilewright::codegen {

/// Code for an unrolled or vectorized nest. Assumes that its box is not empty and lies wholly in
/// its statement's domain.
c::Body register_kernel(Unit& unit, const Nest& nest);

}  // namespace tilewright::codegen
