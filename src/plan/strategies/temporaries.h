#pragma once

#include "plan/strategies/draft.h"

// The temporaries that tie a region's iterations together for no reason.
namespace tilewright::plan {

/// The small arrays that all iterations of an outermost loop write.
Names scratch_arrays(const Draft& draft);

/// Expands them, if that makes more loops parallel.
void expand_arrays(Draft& draft, const Names& arrays);

/// Inlines the scalars that cost nothing to compute again.
void inline_cheap_scalars(Draft& draft);

/// Expands the scalars outside the deepest loops.
void expand_outer_scalars(Draft& draft);

/// Expands the scalars that are left in the deepest loops, and returns their buffers. Those would
/// be larger than any input, so the plan must shrink them to a tile.
Names expand_scalars(Draft& draft);

/// Throws Refusal where the plan has not.
void require_tiled(const Draft& draft, const Names& buffers);

/// Inlines them instead, where that is possible.
void inline_scalars(Draft& draft);

/// Gives each time step its own copy of the matrices that its recurrences fill and use up, so that
/// only the last step writes them to memory. Returns the new buffers.
Names expand_refilled_arrays(Draft& draft);

}  // namespace tilewright::plan
