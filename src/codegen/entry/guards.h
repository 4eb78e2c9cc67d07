#pragma once

#include "codegen/entry/status.h"
#include "codegen/tree/unit.h"
#include "target/machine.h"

namespace tilewright::codegen {

/// Statements that return unless the sizes suit the kernel, and the CPU has the target's
/// instructions.
c::Body size_guards(Unit& unit, const Machine& machine);

c::Stmt give_up_if(const c::Expr& condition, Status status);

/// The test for too little work, which the call site makes itself. It is empty where there is none.
c::Body inlined_guards(const Kernel& kernel);

}  // namespace tilewright::codegen
