#pragma once

#include "check/touches.h"

// That each instance runs at least once. order.h sees to at most once.
namespace tilewright::check {

/// From the instances that one tile runs, those that some tile runs however the range is cut.
/// `tile` is what holds for each, and `place` is around the iterator.
isl::set over_any_tiles(const isl::set& instances, const TileIterator& iterator,
                        const isl::set& tile, Position& place);

/// Throws Failure unless a block computes every element of its buffers that it reads.
void require_operands(const Source& source, const Kernel& tiled, const Names& buffers,
                      const Touches& touches, const Runs& runs, Position& place);

/// Throws Failure unless the kernel runs all instances whose results it keeps.
void require_complete(const Source& source, const Kernel& tiled, const Touches& touches,
                      const Runs& runs, Position& place);

}  // namespace tilewright::check
