#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The gathered arrays that may overlap anything while one thread runs the kernel, since it then
/// reads them just when the source does.
Names gathered_in_order(const Kernel& kernel);

/// Finds the memory that each gather reads, and makes `test` of it. A gather that takes its
/// subscript from another is followed only once that one has passed.
c::Body inspect_gathers(
    Unit& unit, const c::Expr& threads,
    const std::function<c::Body(const std::string& tensor, const c::Expr& memory)>& test);

}  // namespace tilewright::codegen
