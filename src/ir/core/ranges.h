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
ValueRange range_of(Type type);
/// Of the operation of `shape` on such operands, as if its type had no limits.
ValueRange range_of(const Expr& shape, const std::vector<ValueRange>& operands);
ValueRange hull(const ValueRange& first, const ValueRange& second);

/// False also where the bounds are too large to be exact.
bool fits(const ValueRange& range, Type type);

/// The narrowest integer of at least these bits that holds the range, signed if that will do.
Type narrowest_type(const ValueRange& range, int least_bits = 8);

/// True for signed arithmetic whose result fits its type whatever the data is.
bool never_overflows(const Expr& node);

/// The bytes of the narrowest integer that holds each value. For a float, those of its type.
int bytes_needed(const Expr& value);

}  // namespace tilewright
