#pragma once

#include <vector>

#include "ir/core/conditions.h"

// Values that differ at the border of an array: bounds tests, guarded loads, and subscripts that
// are clamped, reflected or wrapped.
namespace tilewright {

/// A simpler value that is equal to another wherever no margin is negative.
struct Interior {
  Expr value;
  std::vector<Index> margins;
};

/// The value away from the borders that `loops` run into. Where it is a choice between a new value
/// and `skipped`, the new one.
Interior interior_of(const Expr& value, const Names& loops, const Access& skipped = {});

}  // namespace tilewright
