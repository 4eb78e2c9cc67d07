#pragma once

#include "codegen/tree/scalars.h"
#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// One dimension of a block of registers: an unrolled loop, or the vectors of the vectorized one.
struct Axis {
  std::string loop;
  std::string counter;
  int64_t most = 1;
  Index count;         ///< A constant, or a variable that each specialization fixes.
  Index needed_count;  ///< What the count is for the current tile.
  /// Where set, a variable that gives tiles of `most` whole vectors their own code.
  std::string is_full;
};

using Axes = std::vector<Axis>;

/// The element of `array` at the axes' counters.
c::Expr entry(const std::string& array, const Axes& axes);

/// Declares an array with a dimension for each axis, and then one of `last` unless that is zero.
c::Stmt declare_array(const std::string& type, const std::string& name, const Axes& axes,
                      int64_t last = 0);

/// `body` in an unrolled loop for each axis.
c::Body for_each(const Scalars& scalars, const Axes& axes, c::Body body);

/// Registers cannot be indexed at run time, so this inlines the body of the statement `name` once
/// for each count. `fills_vectors` tells the tiles for which `is_full` holds.
c::Body specialize(Unit& unit, const Scalars& scalars, const std::string& name, const Axis& axis,
                   const c::Expr& fills_vectors, c::Body body);

}  // namespace tilewright::codegen
