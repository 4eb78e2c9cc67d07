#pragma once

#include "ir/kernel.h"
#include "support/error.h"

namespace tilewright::plan {

/// Throws Error where the kernel is known to have fewer than `least` statement instances.
void require_work(const Kernel& kernel, int64_t least);

/// Says what keeps the kernel's costliest statement from being a rectangular contraction.
Error obstacle_in(const Kernel& kernel);

}  // namespace tilewright::plan
