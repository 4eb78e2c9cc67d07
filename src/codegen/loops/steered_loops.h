#pragma once

#include <span>

#include "codegen/tree/scalars.h"
#include "ir/core/irregular.h"

// The loops that data steers. See ir/core/irregular.h.
namespace tilewright::codegen {

/// A loop over `range` that ends where its exit says.
c::Stmt loop_with_exit(const Scalars& scalars, const Exit& exit, const Range& range, c::Body body);

/// The statements of such a loop as they are before it ends. Throws Error where they keep a value
/// for each iteration of an open one.
std::vector<Statement> before_exit(const Kernel& kernel, std::span<const Statement> statements,
                                   const Exit& exit);

/// Stands for the whole loop over the bins.
c::Stmt count_in_bin(const Scalars& scalars, const Statement& statement, const Count& count);

}  // namespace tilewright::codegen
