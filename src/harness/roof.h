#pragma once

#include "harness/build.h"

namespace tilewright::harness {

/// Measures the most that this machine can do.
class Roof {
 public:
  Roof(const Compiler& compiler, Workspace& workspace);

  /// Operations a second in independent multiply-adds of `float`, over about 10 ms.
  double peak(int threads) const;

  /// Bytes a second that an update of one large array from another reads and writes.
  double bandwidth(int threads) const;

 private:
  Build build_;
};

}  // namespace tilewright::harness
