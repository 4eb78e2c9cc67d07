#pragma once

#include <optional>

#include "ir/core/statement.h"
#include "plan/cost/amounts.h"

// The ranges of loops whose bounds depend on each other, in numbers and without isl's counting.
namespace tilewright::plan {

struct Interval {
  Amounts begin;
  Amounts end;

  Amounts extent() const { return max(end - begin, 0); }
};

using Places = std::map<std::string, Interval>;

Interval evaluate(const Range& range, const Bindings& values);

/// The smallest interval around both, leaving out one that is empty.
Interval hull(const Interval& first, const Interval& second);

/// A statement's domain as linear inequalities.
class Domain {
 public:
  explicit Domain(const Statement& statement);

  /// The part of `range` in which the statement runs for some values of the loops in `placed`.
  /// Other variables have their `values`. Gaps between its pieces are closed up.
  Interval along(const std::string& loop, const Interval& range, const Bindings& values,
                 const Places& placed) const;

 private:
  Names loops_;
  std::vector<std::vector<Index>> pieces_;  // The margins of each.
};

}  // namespace tilewright::plan
