#pragma once

#include "ir/kernel/call.h"

namespace tilewright::transform {

/// Makes parts. Where one takes just a plane of a tensor, such as `w[3]`, the plane's number
/// becomes a parameter. So parts that differ only in their planes come out equal.
class PlaneOutliner {
 public:
  struct Part {
    Kernel kernel;
    CallOp::Numbers planes;
  };

  explicit PlaneOutliner(Kernel& whole) : whole_(whole) {}

  Part outline(const std::string& name, Block body);

 private:
  const std::string& parameter(size_t place);

  Kernel& whole_;
  Names parameters_;  // All parts use the same ones.
};

}  // namespace tilewright::transform
