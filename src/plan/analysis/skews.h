#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright::plan {

/// A value for each statement, by name, in terms of its loops.
using Hyperplane = std::map<std::string, Index>;

/// Asks isl for the least skew of the costliest statement's loop `inner` by the common loop
/// `outer`, with a shift for each statement, along which no dependence runs backwards.
std::optional<Hyperplane> find_skew(const Kernel& kernel, const Nest& nest,
                                    const std::string& outer, const std::string& inner);

}  // namespace tilewright::plan
