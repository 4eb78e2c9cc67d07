#pragma once

#include "codegen/tree/unit.h"
#include "codegen/vector/vectors.h"

namespace tilewright::codegen {

/// The steps of a reduction in registers, which `start` has loaded. Keeping a NaN would double the
/// work of a minimum or maximum. So its steps first run without that, while the CPU's flag for an
/// invalid operation watches for one, and start again only where it was raised.
c::Body with_nan_watch(Unit& unit, Vectors& vectors, const Statement& statement,
                       const c::Body& start, const std::function<c::Body()>& steps);

}  // namespace tilewright::codegen
