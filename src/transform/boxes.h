#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/analysis/facts.h"
#include "ir/core/intervals.h"

// Running an op on part of its box, which is what tiling, splitting and fusion share.
namespace tilewright::transform {

/// One iterator of a new loop.
struct Axis {
  std::string iterator;
  Span whole;
  Partition partition;
};

/// A loop over the tiles of `op`, within `box`. `depth` counts the loops around it.
TiledLoop make_loop(Kernel& kernel, const OpPtr& op, const std::vector<Axis>& axes, size_t depth,
                    Box box = {});

struct Restriction {
  std::vector<Node> nodes;    ///< None where the box is known to be empty.
  std::vector<Slice> values;  ///< What they compute of each result.
};

/// `op` on those of its iterations that lie in `ranges`, for a place inside `enclosing`.
/// A range that may be empty, or that is not affine, gets a loop that names its bounds.
Restriction restrict_to(Kernel& kernel, const std::vector<TiledLoop*>& enclosing, const OpPtr& op,
                        const Intervals& ranges);

/// A buffer for the elements of `slice` that lie in `whole`.
Buffer buffer_for(const Slice& slice, const std::vector<Range>& whole, const Facts& facts);

/// What `ranges` covers over all iterations of `loops`, provided that no two iterations share an
/// element and that none is left out.
std::optional<std::vector<Range>> swept(std::vector<Range> ranges,
                                        const std::vector<TiledLoop*>& loops);

/// Moves a loop's reduction iterators to a new loop inside it, so that each of its iterations
/// completes its tile. Throws Error, which starts with `purpose`, where that cannot be.
void move_reductions_inside(Kernel& kernel, TiledLoop& loop, const std::string& purpose);

}  // namespace tilewright::transform
