#pragma once

#include "codegen/tree/unit.h"

// The ops that may end a kernel early, with a status: assertions, and calls of parts.
namespace tilewright::codegen {

/// What lowered code calls the part with this place in parts_of(), and the function that gives the
/// size of its workspace. The linker replaces both.
std::string part_symbol(size_t place);
std::string part_size_symbol(size_t place);

bool may_stop(const Kernel& kernel);

/// Declares `bytes`, as the most workspace that any call takes.
c::Body measure_parts(Unit& unit, const c::Expr& bytes);

/// Runs such an op and sets `status`. A part gets `bytes` of `workspace`.
c::Body run_or_stop(Unit& unit, const OpPtr& op, const c::Expr& status, const c::Expr& workspace,
                    const c::Expr& bytes);

}  // namespace tilewright::codegen
