#pragma once

#include <map>
#include <string>
#include <vector>

#include "plan/analysis/shape.h"
#include "transform/script/typed_steps.h"

// Tile sizes for the registers, the caches and the threads.
namespace tilewright::plan {

using Cuts = std::vector<transform::Cut>;

Cuts one_at_a_time(const Names& loops);

/// The tiles of one statement with a reduction, from the outside in. Any level may be empty.
struct Blocking {
  Cuts depth;      ///< Batch loops one at a time, and as much of the reduction as L1 holds.
  Cuts panels;     ///< As many columns of the vector operands as L2 holds.
  Cuts registers;  ///< One register tile.
  Names unrolled;
  int64_t group = 0;       ///< Unless zero, the unrolled loops run as one, in groups of this size.
  Names packed_per_depth;  ///< Tensors to pack at each level.
  Names packed_per_panel;
  /// For some of those, the sizes at which a copy would not pay.
  std::map<std::string, step::Condition> small_when;
};

/// `in_cache` says that the operands are near already, and need neither cache tiles nor packing.
Blocking choose_blocking(const Kernel& kernel, const Nest& nest, const Shape& shape,
                         const Machine& machine, bool in_cache);

/// The width of a product's usual register kernel, and so of the panels to store its weights in.
int64_t panel_bytes(const Machine& machine);

/// The width of the panels in which the operand lies, as after `pack`, where its rows of `vector`
/// follow each other along `sum`. Otherwise zero.
int64_t panel_width(const Kernel& kernel, const Nest& nest, const Access& operand,
                    const std::string& vector, const std::string& sum);

/// The most results in a thread's tile. That bounds the packed rows, and the results that a tile
/// passes over more than once.
struct ShareSize {
  Index rows = 1536;
  Index columns = 4096;

  /// For a tile that holds a buffer of its results.
  static ShareSize buffered() { return {768, 768}; }
};

/// The tiles that threads share out, over `loops`, which are parallel in a whole nest. `shape` and
/// `main` describe that nest's costliest statement.
Cuts choose_thread_tiles(const Kernel& kernel, const Nest& main, const Shape& shape,
                         const Names& loops, const ShareSize& size, const BlockSizes& blocks);

/// Drops the last cuts where they span only a few elements, so that those loops keep their constant
/// bounds.
void keep_records_whole(const Nest& nest, Cuts& cuts);

/// The tiles for threads where the domain is no box, so that threads take small tiles as they come
/// free.
Cuts choose_uneven_tiles(const Shape& shape, const Names& loops);

}  // namespace tilewright::plan
