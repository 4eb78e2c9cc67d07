#pragma once

#include <span>

#include "ir/kernel/kernel.h"

// Loops whose iterations are alike only in groups, as where a subscript is `x / 2`. A lane then
// takes one whole group, and each place in a group is a phase.
namespace tilewright {

/// The iterations of `loop` in a group. It is 1 where groups would not help.
int64_t period_of(const Kernel& kernel, std::span<const Statement> statements,
                  const std::string& loop);

/// `value` of `statement` in one phase, with `loop` counting the groups.
Expr in_phase(const Kernel& kernel, const Expr& value, const Statement& statement,
              const std::string& loop, int64_t period, int64_t phase);

/// True for a `pair` of two elements that lie side by side, just before those of the next lane.
bool pairs_neighbours(const Kernel& kernel, const Expr& node, const std::string& loop);

/// Pairs a filter's odd tap with the element before it, at a weight of zero, where that is one of
/// the `certain` ones. The two then take one load.
Expr with_partners(const Kernel& kernel, const Expr& value, const std::string& loop,
                   const std::vector<Access>& certain);

}  // namespace tilewright
