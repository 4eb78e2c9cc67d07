#pragma once

#include "codegen/vector/vector_loop.h"

namespace tilewright::codegen {

/// Vectors as wide as a cache line straddle two at nearly every load. So where a statement reads
/// neighbours in a row, this loop loads each vector once and shifts it in registers. It advances
/// the nest's vectorized loop to within two vectors of `stop`, and is empty where it would save
/// nothing.
c::Body sliding_loop(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                     const c::Expr& stop);

}  // namespace tilewright::codegen
