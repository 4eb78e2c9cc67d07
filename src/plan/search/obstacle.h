#pragma once

#include "ir/kernel/kernel.h"
#include "support/error.h"

namespace tilewright::plan {

/// A region is understood, but its own loops are as fast as any plan.
class NothingToGain : public Error {
 public:
  using Error::Error;
};

/// Throws NothingToGain where the kernel is known to have fewer than `least` statement instances.
void require_work(const Kernel& kernel, int64_t least);

/// True where the costliest statement runs on threads.
bool shares_main_work(const Kernel& kernel);

/// Says what keeps the kernel's costliest statement from gaining.
NothingToGain obstacle_in(const Kernel& kernel);

}  // namespace tilewright::plan
