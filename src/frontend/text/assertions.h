#pragma once

#include "frontend/text/scope.h"

namespace tilewright::text {

/// A condition on sizes alone becomes a test of the call, and any other an op.
void add_assert(Scope& scope, const Claim& claim);

}  // namespace tilewright::text
