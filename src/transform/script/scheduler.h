#pragma once

#include <string>
#include <vector>

#include "ir/core/schedule.h"
#include "ir/kernel/kernel.h"
#include "transform/script/typed_steps.h"

namespace tilewright::transform {

using Loops = std::vector<int>;
using Ops = std::vector<OpPtr>;

/// What a step gives to one name of its `let`.
using Value = std::variant<Loops, Ops, Index>;
using Values = std::vector<Value>;

/// Applies a schedule's steps to a kernel, and keeps the names that they define.
class Scheduler {
 public:
  Scheduler(Kernel kernel, int vector_bytes);

  /// Throws a located Error, and changes nothing, where the step is refused.
  void apply(const Step& step) { static_cast<void>(commit(step, false)); }

  /// The same, and gives the step with a name for each of its results.
  Step apply_and_name(const Step& step) { return commit(step, true); }

  /// The same for a step that a program has made. It throws Refusal, and std::logic_error for a
  /// name that the kernel never had.
  void apply(const step::Any& step);

  /// Changes the grain that a step has given to these loops.
  void set_grain(const std::string& handle, int64_t grain);

  /// Leaves the sizes that fail the condition to another variant.
  void apply_only_when(const Term& condition);

  const Kernel& kernel() const { return kernel_; }
  const IndexValues& values() const { return values_; }

  /// The ops that a schedule means by `name`, in order.
  std::vector<OpPtr> ops_named(const std::string& name) const;

 private:
  friend class Call;

  class Performer;

  Step commit(Step step, bool names_results);
  void change(bool follows_absorb, const std::string& name,
              const std::function<void(Scheduler&)>& edit);
  Values read_and_perform(const Term& call);
  Values perform(const step::Any& step);
  void name_results(const Names& names, const Values& values);
  bool is_taken(const std::string& name) const;
  Ops ops_of(const Names& names);
  Loops loops_of(const Names& handles) const;

  Kernel kernel_;
  int vector_bytes_;
  Names loop_handles_;
  Names op_handles_;
  IndexValues values_;
};

/// The kernel after every step of `schedule`. Throws a located Error where one is refused.
Kernel apply(const Schedule& schedule, const Kernel& kernel, int vector_bytes);

}  // namespace tilewright::transform
