#pragma once

#include "plan/cost/calls.h"
#include "transform/script/typed_steps.h"

namespace tilewright::plan {

/// The calls for which a plan is to run.
struct Crossover {
  int64_t least_work = 0;
  int64_t least_threads = 1;
  step::Condition condition;  ///< On the extents of loops, and on the data.
  Amounts runs;               ///< One for each call that passes all three, and zero for the others.
  double gain = 0;            ///< The mean over all calls, as a logarithm.
};

/// Finds where the estimates cross. `own` is that of `plan`, and `other` that of what runs instead.
/// A plan must win by a margin, and a loss weighs many times as much as a gain. A tie costs little
/// where both have the same loops.
Crossover find_crossover(const Kernel& source, const Kernel& plan, const Calls& calls,
                         const Amounts& own, const Amounts& other, bool has_same_loops);

}  // namespace tilewright::plan
