#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ir/kernel/arguments.h"
#include "transform/script/scheduler.h"

namespace tilewright::transform {

/// One step of a schedule, with its arguments resolved against the kernel as it is now.
class Call : public Arguments {
 public:
  Call(const Term& term, Scheduler& scheduler) : Arguments(term), scheduler_(scheduler) {}

  Kernel& kernel() const { return scheduler_.kernel_; }
  Values perform(const step::Any& step) const { return scheduler_.perform(step); }

  /// The next argument: the name of an op or a handle, or a list of them.
  Names next_op_names();
  Ops ops_of(const Names& names) const { return scheduler_.ops_of(names); }
  Ops next_ops() { return ops_of(next_op_names()); }
  Ops ops_named(const Term& term) const;
  std::string next_iterator() { return next_name("the name of an iterator"); }

  Names handles(const Term& term) const;
  Loops loops(const Term& term) const { return scheduler_.loops_of(handles(term)); }
  /// An expression over the sizes, the schedule's values and `loops`.
  Index index(const Term& term, const Names& loops = {}) const;
  /// The condition that stands for `keyword`, without bounds where there is none.
  step::Condition condition(const std::string& keyword, IndexValues more = {});

  /// An index that must be at least 1. The caller's own arguments are tested for that.
  Index size(const Term& term, const std::string& what) const;

 private:
  IndexValues known(const Names& loops) const;
  /// The `index` arguments. An empty tensor is no fault of the caller's, but a bad one of these is.
  Names given() const;

  Scheduler& scheduler_;
};

/// Each transform's reading of its arguments, by its name in schedules.
const std::map<std::string, Values (*)(Call&)>& steps();

}  // namespace tilewright::transform
