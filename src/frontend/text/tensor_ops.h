#pragma once

#include "frontend/text/scope.h"

namespace tilewright::text {

/// True for an op on whole tensors, of the language or from outside.
bool is_op(const Build& build, const std::string& name);
/// The same, and for a kernel of the file.
bool gives_tensors(const Build& build, const std::string& name);

/// Adds an equation on whole tensors: such an op, or a copy. Throws a located Error.
void add_tensor_op(Scope& scope, const Equation& equation);

}  // namespace tilewright::text
