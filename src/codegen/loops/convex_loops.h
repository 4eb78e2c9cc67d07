#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The same as general_loops, for one statement whose bounds can be read off its inequalities, as
/// those of a triangle or a skewed box can. Gives nothing for any other nest.
std::optional<c::Body> convex_loops(Unit& unit, const Nest& nest, const isl::set& known);

}  // namespace tilewright::codegen
