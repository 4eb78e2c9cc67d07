#pragma once

#include "codegen/tree/unit.h"
#include "codegen/vector/absorbed.h"
#include "codegen/vector/axes.h"

namespace tilewright::codegen {

/// What the `prefetch` steps of a vector loop ask for in one step of `statement`, apart from the
/// tensors that are `fetched` already.
c::Body prefetch_ahead(const Nest& nest, const Statement& statement, const Scalars& scalars,
                       const Names& fetched = {});

/// Fetches memory for the next block of a register kernel, while this one computes.
struct Prefetcher {
  const Nest& whole;  ///< With what it has absorbed.
  const Statement& sums;
  const Vectors& vectors;
  const Axes& axes;

  /// For long sums: the results of the next block along the vector loop. It needs no constant
  /// counts.
  c::Body next_results(const Absorbed& absorbed) const;

  /// For the arrays that `prefetch` steps name: this block's share of a later panel. All rows
  /// together fetch all of it. A burst would stall the sums, so each step fetches a little.
  struct Share {
    c::Body before;
    c::Body in_each_step;
  };
  Share later_panels(Unit& unit, const Names& reductions) const;

  /// For strided windows over large tensors: what the next block along the rows loads and stores.
  c::Body next_window(const Names& reductions) const;

 private:
  int64_t bytes_of(const Access& access) const;
  c::Body each_line(const char* helper, const Access& access, const Index& elements_ahead,
                    Index Axis::* count) const;
};

}  // namespace tilewright::codegen
