#pragma once

#include "plan/cost/operations.h"

namespace tilewright::plan {

/// The values that one iteration of a loop passes to the next ones.
struct Chains {
  double latency = 0;  ///< Of the longest, for each iteration.
  /// All are reductions that a C compiler may reorder, or there are none.
  bool allow_vectors = true;
};

/// Finds them as a C compiler does, from constant distances between subscripts. `body` is all that
/// the loop holds, and its inner loops count as unrolled.
Chains chains_of(const Surroundings& around, const std::vector<const Statement*>& body,
                 const std::string& loop);

}  // namespace tilewright::plan
