#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// Code for an unrolled or vectorized nest. Assumes that its box is not empty and lies wholly in
/// its statement's domain, apart from the lanes outside `ragged`. That is a range of the vectorized
/// loop in terms of the others. Those lanes read their operands, but not their results.
c::Body register_kernel(Unit& unit, const Nest& nest, const std::optional<Range>& ragged);

}  // namespace tilewright::codegen
