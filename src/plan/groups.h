#pragma once

#include "plan/draft.h"

namespace tilewright::plan {

/// Plans an untiled top-level op of a function, with the producers that are best fused into it.
void plan_group(Draft& draft, const OpPtr& root);

}  // namespace tilewright::plan
