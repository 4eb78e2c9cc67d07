#pragma once

#include "codegen/tree/unit.h"
#include "ir/analysis/facts.h"

namespace tilewright::codegen {

/// The code for one tile of a nest. `facts` describes the loops around it.
c::Body nest_code(Unit& unit, const Nest& nest, const Facts& facts);

}  // namespace tilewright::codegen
