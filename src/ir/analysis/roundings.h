#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright {

/// True for a cast to double of a float that is a rounded double, or that another statement hands
/// on as one. gcc 12 may drop both casts.
bool widens_rounded_double(const Kernel& kernel, const Expr& node);

}  // namespace tilewright
