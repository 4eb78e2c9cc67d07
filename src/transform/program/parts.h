#pragma once

#include "ir/kernel/kernel.h"

// What happens to a whole program before any schedule. See docs/programs.md.
namespace tilewright::transform {

/// Drops the constant that a tensor starts with where all of it, or all but a border, is assigned
/// later. Drops the changes to a temporary that nothing reads, too.
Kernel without_dead_stores(Kernel kernel);

/// Makes one nest of each loop whose body is a few sweeps, so that tiles can span its steps.
Kernel with_time_loops(Kernel kernel);

/// Cuts a long kernel into calls of parts, between ops that would not fuse. Equal parts become one.
Kernel in_parts(Kernel kernel);

}  // namespace tilewright::transform
