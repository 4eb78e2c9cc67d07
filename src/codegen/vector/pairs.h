#pragma once

#include "codegen/vector/vectors.h"

namespace tilewright::codegen {

/// A call of `pair` or `quad` whose parts come from neighbours in memory, which are then loaded
/// together.
std::optional<c::Expr> neighbouring_factors(const Vectors& vectors, const Expr& call);

}  // namespace tilewright::codegen
