#pragma once

#include "check/touches.h"

// Two touches conflict where they name one element and one of them writes it. Each function here
// looks at one way in which the final kernel orders its work, and throws Failure where that swaps
// or repeats conflicting instances of the source, or lets them run at the same time.
namespace tilewright::check {

/// `statements` has the touches of each statement of the nest. `in_lanes` has those that
/// must not meet in one step of a vector.
void require_order_in_nest(const Nest& nest, const std::vector<Touches>& statements,
                           const std::vector<Touches>& in_lanes, Position& place);

/// For two neighbouring parts of a block.
void require_order(const Touches& earlier, const Touches& later, Position& place);

/// For two tiles of an iterator that stands at `place`.
void require_order_of_tiles(const TileIterator& iterator, bool is_parallel, const Touches& touches,
                            Position& place);

/// For two rows of a wavefront, with `place` inside a row.
void require_order_of_rows(const TileIterator& rows, const TileIterator& columns,
                           const Touches& touches, Position& place);

/// Among the nodes of a block, none may write an element between its copy and that copy's last use.
void require_fresh_copies(const std::vector<Touches>& nodes, Position& place);

}  // namespace tilewright::check
