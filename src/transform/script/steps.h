#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ir/core/arguments.h"
#include "transform/script/scheduler.h"

namespace tilewright::transform {

using Loops = std::vector<int>;
using Ops = std::vector<OpPtr>;

/// What a step gives to one name of its `let`.
using Value = std::variant<Loops, Ops, Index>;

/// One step of a schedule, with its arguments resolved against the kernel as it is now.
class Call : public Arguments {
 public:
  Call(const Term& term, Scheduler& scheduler) : Arguments(term), scheduler_(scheduler) {}

  Kernel& kernel() const { return scheduler_.kernel_; }
  int vector_bytes() const { return scheduler_.vector_bytes_; }

  /// The next argument: the name of an op or a handle, or a list of them.
  Ops next_ops();
  Ops ops_named(const Term& term) const;
  std::string next_iterator() { return next_name("the name of an iterator"); }

  Loops loops(const Term& term) const;
  /// An expression over the sizes, the schedule's values and `loops`.
  Index index(const Term& term, const Names& loops = {}) const;
  Index margin(const Term& condition) const;

  /// An index that must be at least 1. The caller's own arguments are tested for that.
  Index size(const Term& term, const std::string& what) const;

 private:
  IndexValues known(const Names& loops) const;
  /// The `index` arguments. An empty tensor is no fault of the caller's, but a bad one of these is.
  Names given() const;

  Scheduler& scheduler_;
};

/// Each transform's reading of its arguments, by its name in schedules.
const std::map<std::string, std::vector<Value> (*)(Call&)>& steps();

}  // namespace tilewright::transform
