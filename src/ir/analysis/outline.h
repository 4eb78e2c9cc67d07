#pragma once

#include "ir/kernel/call.h"

// Untiled ops of a kernel, as a kernel of their own.
namespace tilewright {

/// A part that runs `body`. Its parameters are what that takes from `whole`, under the same names.
Kernel outlined(const Kernel& whole, const std::string& name, Block body);

/// Equal for parts that differ only in the names of their tensors and scalars.
std::string fingerprint(const Kernel& part);

}  // namespace tilewright
