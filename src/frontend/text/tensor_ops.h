#pragma once

#include "frontend/text/scope.h"

namespace tilewright::text {

/// Adds an equation on whole tensors: a pad, slice, pack or unpack, or an op from `registry`.
/// Throws a located Error.
void add_tensor_op(Scope& scope, const Equation& equation, const OpRegistry& registry);

}  // namespace tilewright::text
