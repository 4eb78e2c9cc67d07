#pragma once

#include "plan/strategies/draft.h"

namespace tilewright::plan {

/// The sizes at which it pays to compute a product's rows where it reads them. No bounds where the
/// kernel has no such chain, or where that pays at any size.
step::Condition chain_condition(const Draft& draft);

/// Plans an op that defines its results once, together with the producers that can share its tiles.
void plan_group(Draft& draft, const OpPtr& root, bool has_many_rows);

}  // namespace tilewright::plan
