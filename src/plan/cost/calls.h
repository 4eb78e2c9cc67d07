#pragma once

#include "ir/kernel/kernel.h"
#include "plan/cost/amounts.h"

// The calls of a kernel for which plans are compared.
namespace tilewright::plan {

struct Calls {
  size_t count = 0;
  Bindings values;  ///< Of the sizes, kThreads and kDensity.
  /// The last so many are rare shapes. A plan must not lose on them, but earns nothing by a gain.
  size_t rare = 0;

  size_t common() const { return count - rare; }
};

/// A few calls whose loops are about equally long: in the caches and beyond, with threads and
/// without, and with tests on data that mostly fail and mostly hold.
Calls typical_calls(const Kernel& kernel);

/// Calls of all shapes and sizes. They are the same each time.
Calls varied_calls(const Kernel& kernel);

/// One call. Sizes that are not given, such as the distance between rows, get a likely value.
Calls call_with(const Kernel& kernel, const Sizes& sizes, int threads, int density);

/// The same calls with another value for one size, or for kThreads or kDensity.
Calls with_value(const Kernel& kernel, Calls calls, const std::string& name, double value);

/// The extents that depend on sizes, of the loops around the statements with the most of them.
std::vector<Index> main_extents(const Kernel& kernel);

/// Those of them that belong to a sum which slides along an array, as a filter's taps do.
std::vector<Index> window_extents(const Kernel& kernel);

}  // namespace tilewright::plan
