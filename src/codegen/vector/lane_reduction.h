#pragma once

#include "codegen/tree/unit.h"
#include "codegen/vector/vectors.h"
#include "ir/analysis/reductions.h"

namespace tilewright::codegen {

/// The code of a one-statement nest that is vectorized along a reduction. Assumes that every point
/// of its box is an instance.
c::Body lane_reduction(Unit& unit, const Nest& nest);

/// Two vectors of `type`, combined lane by lane.
c::Expr combined(Vectors vectors, Combiner combiner, Type type, const c::Expr& running,
                 const c::Expr& next);

/// Combines the lanes of the variable `parts` in a tree, which leaves the result in each.
c::Body merge_lanes(const Vectors& vectors, Combiner combiner, Type type, const c::Expr& parts);

}  // namespace tilewright::codegen
