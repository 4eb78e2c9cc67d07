#pragma once

#include <vector>

#include "frontend/text/scope.h"

namespace tilewright::text {

/// Adds the nest for an equation on elements, after one for each reduction inside its values.
/// Throws a located Error.
void add_equation(Scope& scope, const Equation& equation, std::vector<Diagnostic>& warnings);

}  // namespace tilewright::text
