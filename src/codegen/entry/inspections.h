#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// Finds the memory that each gather reads, and makes `test` of it. A gather that takes its
/// subscript from another is followed only once that one has passed.
c::Body inspect_gathers(
    Unit& unit, const c::Expr& threads,
    const std::function<c::Body(const std::string& tensor, const c::Expr& memory)>& test);

}  // namespace tilewright::codegen
