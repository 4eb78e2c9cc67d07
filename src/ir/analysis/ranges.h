#pragma once

#include "ir/core/expr.h"

// The values that integer arithmetic can give, from the types of what it reads.
namespace tilewright {

/// Bounds that may be too wide. Past 2^53 they are rounded.
struct ValueRange {
  double least;
  double most;
};

ValueRange range_of(const Expr& value);

/// True for signed arithmetic whose result fits its type whatever the data is.
bool never_overflows(const Expr& node);

/// The bytes of the narrowest integer that holds each value. For a float, those of its type.
int bytes_needed(const Expr& value);

}  // namespace tilewright
