#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright::transform {

/// True for a size that only the equations of an untiled function use.
bool can_fix(const Kernel& kernel, const std::string& size);

/// Makes such a size a constant, for a variant that runs only where it has this value.
void fix_size(Kernel& kernel, const std::string& size, int64_t value);

}  // namespace tilewright::transform
