#pragma once

#include "plan/search/planner.h"

namespace tilewright::driver {

/// The plans that were weighed for one kernel and target.
struct Contenders {
  Machine machine;
  std::vector<plan::Plan> plans;
};

/// What the planner expects of one plan, or of the source's own loops.
struct Candidate {
  struct Estimate {
    int threads = 1;
    std::optional<int> density;  ///< The percentage of the data that passes a test on it.
    double seconds = 0;
    bool runs = false;  ///< The call site picks this candidate.
  };

  std::string name;
  bool is_chosen = true;  ///< It runs for some sizes.
  std::vector<Estimate> estimates;
};

struct Comparison {
  Sizes sizes;  ///< For which the estimates are.
  std::vector<Candidate> candidates;
};

/// Sizes that are not given get a typical value.
Comparison compare(const Kernel& source, const Contenders& contenders, const Sizes& sizes);

}  // namespace tilewright::driver
