#pragma once

#include "codegen/tree/scalars.h"
#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// The loop over the groups of iterations that a nest unrolls together.
class RowGroups {
 public:
  RowGroups(Unit& unit, const Nest& nest);

  /// Runs `body` once for each group.
  c::Body around(c::Body body) const;

  /// The iterations in the current group.
  Index count() const { return Index::variable(count_); }
  /// The current group, and all of them.
  std::pair<Range, Range> place() const;
  /// Makes `scalars` describe the iteration `row` of the group.
  void bind(Scalars& scalars, const c::Expr& row) const;

 private:
  c::Expr value(const c::Expr& row, const std::string& loop) const;
  std::optional<Index> row_offset(const Access& access) const;

  Unit& unit_;
  Nest core_;
  std::string rows_;
  std::string count_;
  // What the unrolled loops add to the accesses' offsets, and an array of each for the group.
  std::vector<Index> offsets_;
  Names arrays_;
};

/// The nest whose groups can run around `loop` instead of inside it, or null. A group's operands
/// then stay in L1 for all tiles of the loop.
NestPtr groups_around(const TiledLoop& loop);

}  // namespace tilewright::codegen
