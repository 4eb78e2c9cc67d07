#pragma once

#include "codegen/unit.h"

namespace tilewright::codegen {

/// Scalar loops that run any nest's instances in order.
c::Body general_loops(Unit& unit, const Nest& nest);

/// A C test for `condition`, given that `known` holds.
c::Expr test_for(const isl::set& condition, const isl::set& known);

}  // namespace tilewright::codegen
