#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// Statements that return where something that is written overlaps another argument, or another
/// row of its own table.
c::Body overlap_guards(Unit& unit, const c::Expr& threads);

}  // namespace tilewright::codegen
