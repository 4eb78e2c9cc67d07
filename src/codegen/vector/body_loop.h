#pragma once

#include <span>

#include "codegen/tree/scalars.h"
#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The loops of `vectorize_body` around these statements, with their ranges and outermost first.
/// `plain` runs one iteration, for borders and for what is left of a row. Gives nothing where later
/// steps have left no vector code.
std::optional<c::Stmt> body_loop(Unit& unit, const Nest& nest,
                                 std::span<const Statement> statements,
                                 const std::vector<std::pair<std::string, Range>>& loops,
                                 const Scalars& scalars,
                                 const std::function<c::Body(const Scalars&)>& plain);

}  // namespace tilewright::codegen
