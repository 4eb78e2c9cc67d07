#pragma once

#include <vector>

#include "codegen/loops/caller.h"
#include "codegen/tree/scalars.h"
#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// True where one of a wavefront's first two iterators gets several tiles for each thread.
bool fills_pipeline(const TileIterator& iterator);

/// Puts a body in C loops that define each tile's variables.
class TileLoops {
 public:
  explicit TileLoops(Unit& unit) : unit_(unit), scalars_{unit.kernel()} {}

  c::Body in_order(const std::vector<TileIterator>& iterators, c::Body body) const;

  /// The tiles for one value of the first iterator, which wait for those of the value before.
  c::Body row_of_wavefront(const std::vector<TileIterator>& iterators, const c::Body& body) const;

  struct Team {
    c::Expr most;
    c::Expr work;
    const Caller& caller;
    std::optional<c::Expr> shares;  ///< How many threads to cut the tiles for, if not the team's.
  };

  /// The iterators are all parallel, or the first of a wavefront. `alone` is the body for a
  /// team of one, which runs outside OpenMP.
  c::Body on_threads(const std::vector<TileIterator>& iterators, const Team& members,
                     const TiledLoop::Threads& threads, const c::Body& body,
                     const c::Body& alone) const;

 private:
  c::Expr tiles_of(const TileIterator& iterator) const;
  c::Expr count_of(const TileIterator& iterator) const;
  c::Body declare_tiles(const std::vector<TileIterator>& iterators) const;
  c::Body with_bounds(const TileIterator& iterator, const c::Body& body) const;
  c::Stmt for_tiles(const TileIterator& iterator, const c::Body& body) const;
  c::Stmt spread(const std::vector<TileIterator>& iterators, const c::Expr& team) const;

  Unit& unit_;
  Scalars scalars_;
};

}  // namespace tilewright::codegen
