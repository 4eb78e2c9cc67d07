#pragma once

#include "frontend/text/scope.h"

namespace tilewright::text {

/// Adds the op for an equation on elements, after those that its values need.
/// Throws a located Error.
void add_equation(Scope& scope, const Equation& equation);

}  // namespace tilewright::text
