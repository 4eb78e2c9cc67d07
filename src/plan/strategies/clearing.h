#pragma once

#include "plan/strategies/draft.h"

namespace tilewright::plan {

/// Undoes what hides a region's shape from the strategies: temporaries, tiles that were written
/// by hand, and bounds tests.
void clear_the_way(Draft& draft);

}  // namespace tilewright::plan
