#pragma once

#include <cstdint>

#include "codegen/unit.h"
#include "plan/machine.h"

namespace tilewright::codegen {

/// What a generated function returns. Past Done, it has written nothing. After WrongCpu the
/// next version is tried, so a variant that is meant for other sizes returns that too.
enum class Status : std::uint8_t { Done, BadSize, NoMemory, Overlap, WrongCpu };

/// Statements that return unless the sizes suit the kernel, and the CPU has the target's
/// instructions.
c::Body size_guards(Unit& unit, const Machine& machine);

c::Stmt give_up_if(const c::Expr& condition, Status status);

}  // namespace tilewright::codegen
