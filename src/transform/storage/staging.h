#pragma once

#include <string>

#include "ir/kernel/kernel.h"

// Nests and buffers that stand beside a nest of one statement, and run over some of its loops.
namespace tilewright::transform {

/// A new buffer in `block` with an element for each value of `loops` in `nest`. Returns that
/// element.
Access buffer_over(Kernel& kernel, Block& block, const Nest& nest, const Names& loops,
                   const std::string& wanted, Type type);

/// `assignment`, once for each value that `loops` have together in `nest`.
Nest::Parts nest_over(const Nest& nest, const Names& loops, const std::string& name,
                      const Assignment& assignment);

}  // namespace tilewright::transform
