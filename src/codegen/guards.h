#pragma once

#include "codegen/unit.h"
#include "plan/machine.h"

namespace tilewright::codegen {

/// Statements that return 0, with nothing written, unless the tiles are sure to give the source's
/// result: the CPU has the target's instructions, the sizes meet the kernel's assumptions, and
/// nothing that is written overlaps another argument.
c::Body guards(Unit& unit, const Machine& machine);

c::Stmt give_up_if(const c::Expr& condition);

}  // namespace tilewright::codegen
