#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright::transform {

/// Gives each loop that touches the kernel's buffer one of its own, where no value passes between
/// tiles.
void localize(Kernel& kernel, const std::string& tensor);

}  // namespace tilewright::transform
