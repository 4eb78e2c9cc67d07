#pragma once

#include "plan/search/draft.h"

namespace tilewright::plan {

/// The sizes at which it pays to compute a product's rows where it reads them. Nothing where the
/// function has no such chain, or where that pays at any size.
std::optional<std::string> chain_condition(const Draft& draft);

/// Plans an op of a function, together with the producers that can share its tiles.
void plan_group(Draft& draft, const OpPtr& root, bool has_many_rows);

}  // namespace tilewright::plan
