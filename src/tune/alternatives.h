#pragma once

#include <functional>

#include "ir/core/schedule.h"
#include "ir/kernel/kernel.h"
#include "target/machine.h"

// The schedules that the tuner tries. Any of them may be refused.
namespace tilewright::harness {

struct Alternative {
  std::string change;  ///< In words. The same change to another schedule has the same words.
  int tier = 0;        ///< Those that gain most often have the lowest.
  std::function<Schedule()> make;
};

/// The position of the first variant whose condition holds. `sizes` includes `threads`.
size_t variant_for(const std::vector<Schedule>& variants, const IndexValues& sizes);

/// What the planner writes with the cost model's next best choices, or for other caches.
std::vector<Alternative> other_plans(const Kernel& kernel, const Machine& machine,
                                     const IndexValues& sizes);

/// The schedules that differ from this one in one step, and in a way that shows at these sizes.
std::vector<Alternative> edits_of(const Schedule& schedule, const Kernel& kernel,
                                  const IndexValues& sizes);

}  // namespace tilewright::harness
