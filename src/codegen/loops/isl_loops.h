#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// Loops that run any nest's instances in order, given that `known` holds. They are scalar, apart
/// from an innermost vectorized one.
c::Body general_loops(Unit& unit, const Nest& nest, const isl::set& known);

/// A C test for `condition`, given that `known` holds.
c::Expr test_for(const isl::set& condition, const isl::set& known);

}  // namespace tilewright::codegen
