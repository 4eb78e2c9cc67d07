#pragma once

#include "plan/draft.h"

// The temporaries that tie a region's iterations together for no reason.
namespace tilewright::plan {

/// Inlines those that cost nothing to compute again, and expands those of outer loops.
void free_temporaries(Draft& draft);

/// Expands the scalars that are left in the deepest loops, and returns their buffers. Those would
/// be larger than any input, so the plan must shrink them to a tile.
Names expand_scalars(Draft& draft);

/// Inlines them instead, where that is possible.
void inline_scalars(Draft& draft);

/// The buffers in which the nest's deepest statements pass values within one iteration.
Names fleeting_buffers(const Kernel& kernel, const Nest& nest);

/// A sum whose terms are the results of a nest's deepest statement, itself a sum in a buffer.
struct OuterSum {
  Access total;
  Names loops;
};
std::optional<OuterSum> outer_sum(const Kernel& kernel, const Nest& nest);

}  // namespace tilewright::plan
