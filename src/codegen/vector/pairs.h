#pragma once

#include "codegen/vector/vectors.h"

namespace tilewright::codegen {

/// A call of `pair` whose halves come from neighbours in memory, which are then loaded together.
std::optional<c::Expr> neighbouring_pair(const Vectors& vectors, const Expr& pair);

}  // namespace tilewright::codegen
