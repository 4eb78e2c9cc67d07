#pragma once

#include "ir/core/kernel.h"
#include "ir/core/schedule.h"
#include "target/machine.h"

namespace tilewright::plan {

struct Plan {
  Schedule schedule;
  Kernel kernel;  ///< After the schedule.
};

/// Writes the schedules for a kernel, of which the last is for any sizes. Throws a located Error
/// that says what is in the way where a C region holds nothing that the planner can speed up.
std::vector<Plan> plan(const Kernel& kernel, const Machine& machine);

}  // namespace tilewright::plan
