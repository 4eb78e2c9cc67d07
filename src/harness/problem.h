#pragma once

#include "harness/build.h"

namespace tilewright::harness {

/// The data on which builds are compared and timed, at one set of sizes.
struct Problem {
  Problem(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes);

  /// True where another rounding mode moves the result of `build` far from `expected`. Fused
  /// multiply-adds may then do so too. Runs in `data`.
  bool is_sensitive(const Build& build);

  Data fresh;
  Data expected;
  Data data;
};

}  // namespace tilewright::harness
