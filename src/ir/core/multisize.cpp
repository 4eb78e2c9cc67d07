#include "tilewright/multisize.h"

#include <fmt/format.h>

namespace tilewright {

Result<MultiSize> multisize(const Index& extent, const Index& target,
                            const MultiSizeOptions& options) {
  if (target.constant().value_or(1) < 1) return failure("a target size must be at least 1");
  if (options.divisor.constant().value_or(1) < 1) return failure("a divisor must be at least 1");
  for (const Index& argument : {extent, target, options.divisor}) {
    if (options.must_be_constant && !argument.constant()) {
      return failure(fmt::format("the sizes cannot be constants, since '{}' is a run-time value",
                                 argument.text()));
    }
  }
  const Index divisor = max(options.divisor, 1);
  const Index length = max(extent, 0);
  const Index units = floor_div(length, divisor);
  const Index leftover = mod(length, divisor);
  if (leftover.constant().value_or(0) != 0 && !options.allows_remainder) {
    return failure(
        fmt::format("the divisor {} does not divide the extent {}; add 'remainder = true'",
                    divisor.text(), length.text()));
  }
  const Index count = ceil_div(units, ceil_div(max(target, 1), divisor));
  const Index low = floor_div(units, max(count, 1)) * divisor;
  const Index high_count = mod(units, max(count, 1));
  const Index low_count = count - high_count;
  return MultiSize{low, low_count, low + divisor, high_count, low * low_count, leftover};
}

}  // namespace tilewright
