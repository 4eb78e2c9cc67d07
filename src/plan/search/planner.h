#pragma once

#include "ir/core/schedule.h"
#include "ir/kernel/kernel.h"
#include "target/machine.h"

namespace tilewright::plan {

struct Plan {
  Schedule schedule;
  Kernel kernel;  ///< After the schedule.
  /// For people: "tiles", "threads" and so on.
  std::string name;
  bool is_chosen = true;  ///< It is the best for some calls.
};

/// The plans that were compared, in the order in which a call tries the chosen ones. The source's
/// own loops are not among them, and run where none does.
std::vector<Plan> compare_plans(const Kernel& kernel, const Machine& machine);

/// The chosen ones. Throws NothingToGain where the source's
/// own loops are always best.
std::vector<Plan> chosen_plans(const Kernel& kernel, const std::vector<Plan>& compared);

/// True where its steps leave the order within each nest, and compute nothing ahead.
bool only_shares_out(const Schedule& schedule);

}  // namespace tilewright::plan
