#pragma once

#include "tilewright/index.h"
#include "tilewright/result.h"

namespace tilewright {

/// A cover of an extent by `low_count` tiles of `low`, and then `high_count` tiles of `high`.
struct MultiSize {
  Index low;
  Index low_count;
  Index high;
  Index high_count;
  Index split;     ///< Where the high tiles start.
  Index leftover;  ///< What the divisor leaves of the extent. Zero where the cover is whole.
};

struct MultiSizeOptions {
  Index divisor = 1;
  bool allows_remainder = false;
  bool must_be_constant = false;
};

/// Both sizes are multiples of the divisor, and no tile exceeds `target` rounded up to one.
/// Fails where a constant argument is out of range. A run-time one counts as at least 1.
Result<MultiSize> multisize(const Index& extent, const Index& target,
                            const MultiSizeOptions& options = {});

}  // namespace tilewright
