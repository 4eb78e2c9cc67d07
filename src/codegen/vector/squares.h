#pragma once

#include "codegen/tree/scalars.h"
#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The two loops of a nest that `transpose` was applied to, a square at a time. `plain` is the same
/// loops in scalar code, for tiles that hold no square.
c::Stmt square_loops(Unit& unit, const Nest& nest, const Scalars& scalars, const c::Body& plain);

}  // namespace tilewright::codegen
