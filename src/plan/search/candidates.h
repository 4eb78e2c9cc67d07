#pragma once

#include "plan/strategies/draft.h"

// The schedules among which the planner chooses. Each starts from a draft without steps.
namespace tilewright::plan {

/// Tiles, threads and vector code, as far as each lowers the estimate. With `has_many_rows`, the
/// operands of a product are computed in its tiles.
Draft with_tiles(Draft draft, bool has_many_rows = false);

/// The same for the calls in which `size` is 1.
Draft with_unit_size(Draft draft, const std::string& size);

/// The same for the calls whose signed bytes can be multiplied four at a time, where any are.
std::optional<Draft> with_quads(Draft draft);

/// The source's own loops on threads, where any can run there.
std::optional<Draft> with_threads(Draft draft);

/// The calls for which `has_many_rows` pays. No bounds where it makes no difference.
step::Condition many_rows_condition(Draft draft);

}  // namespace tilewright::plan
