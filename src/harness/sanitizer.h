#pragma once

#include "harness/build.h"

namespace tilewright::harness {

/// A subject's optimized code under AddressSanitizer and UBSan, which need a process of their own.
class Sanitized {
 public:
  Sanitized(const Subject& subject, const Compiler& compiler, Workspace& workspace);

  /// Runs it on a copy of `data`. Gives the report where a sanitizer finds a fault.
  std::optional<std::string> fault(const Data& data, int threads) const;

 private:
  std::string program_;
};

}  // namespace tilewright::harness
