#pragma once

#include "codegen/tree/scalars.h"
#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// A statement, with the C for each of its loops.
struct Instance {
  const Statement* statement;
  Scalars scalars;
};

/// Runs `instances` for each value of the nest's vectorized loop from `begin` to before `end`, a
/// vector at a time. Assumes that the C variable for that loop has its name.
c::Stmt vector_loop(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                    const c::Expr& begin, const c::Expr& end);

}  // namespace tilewright::codegen
