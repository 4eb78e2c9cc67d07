#pragma once

#include "ir/core/schedule.h"

namespace tilewright::driver {

/// Throws a located Error unless each schedule names one of `kernels` and a known target, and each
/// kernel's variants end in one for all sizes. `what` is the word for a kernel.
void require_owners(const std::vector<Schedule>& schedules, const Names& kernels, const char* what);

}  // namespace tilewright::driver
