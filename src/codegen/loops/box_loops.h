#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The same as general_loops, for a nest whose loops' bounds use no other loop. isl would take
/// longer over it than all other stages together. Gives nothing for any other nest.
std::optional<c::Body> box_loops(Unit& unit, const Nest& nest, const isl::set& known);

}  // namespace tilewright::codegen
