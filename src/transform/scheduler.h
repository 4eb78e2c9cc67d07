#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/kernel.h"
#include "ir/schedule.h"
#include "transform/arguments.h"

namespace tilewright::transform {

/// Applies a schedule's steps to a kernel, and keeps the handles that they define.
class Scheduler {
 public:
  Scheduler(Kernel kernel, int vector_bytes)
      : kernel_(std::move(kernel)), vector_bytes_(vector_bytes) {}

  /// Throws a located Error, and changes nothing, where the step is refused.
  void apply(const Step& step);

  const Kernel& kernel() const { return kernel_; }

  /// The ops that a schedule means by `name`, in order.
  std::vector<OpPtr> ops_named(const std::string& name) const;

 private:
  using Loops = std::vector<int>;

  void apply_in_place(const Step& step);
  std::vector<OpPtr> read_ops(Arguments& arguments) const;
  Loops read_loops(const Term& term) const;

  Loops tile(Arguments& arguments);
  Loops parallel(Arguments& arguments);
  Loops distribute(Arguments& arguments);
  Loops interchange(Arguments& arguments);
  Loops inline_scalar(Arguments& arguments);
  Loops expand(Arguments& arguments);
  Loops unroll(Arguments& arguments);
  Loops vectorize(Arguments& arguments);
  Loops promote(Arguments& arguments);
  Loops fallback(Arguments& arguments);

  Kernel kernel_;
  int vector_bytes_;
  std::map<std::string, Loops> handles_;
};

/// The kernel after every step of `schedule`. Throws a located Error where one is refused.
Kernel apply(const Schedule& schedule, const Kernel& kernel, int vector_bytes);

}  // namespace tilewright::transform
