#pragma once

#include <optional>
#include <vector>

#include "ir/affine.h"
#include "ir/expr.h"

// Values that differ at the border of an array: bounds tests, guarded loads, and subscripts that
// are clamped, reflected or wrapped.
namespace tilewright {

/// The condition `margin >= 0`.
Expr test_of(const Index& margin);
std::optional<Index> as_test(const Expr& condition);

/// `first && second`, of which either may be null.
Expr conjunction(const Expr& first, const Expr& second);
std::vector<Expr> conjuncts(const Expr& condition);

/// `!condition`, with the negation moved inside tests and logical operators.
Expr negation(const Expr& condition);

/// `condition` in tests, `&&` and `||`. Null where that takes a division, or many cases.
Expr tests_for(const isl::set& condition);

/// True for a condition that is made of tests alone.
bool has_only_tests(const Expr& condition);

/// Holds wherever `condition` does, whatever the data is.
isl::set where_possible(const Expr& condition);

/// Null for any node but a guarded load.
Expr guard_of(const Expr& node);
bool has_guards(const Expr& value);

/// `value` without the choices and guards that `facts` decide.
Expr assuming(const Expr& value, const std::vector<Expr>& facts);

/// The tests that must all hold for `value` to be anything but the element `skipped`.
std::vector<Expr> skip_tests(const Expr& value, const Access& skipped);

/// A simpler value that is equal to another wherever no margin is negative.
struct Interior {
  Expr value;
  std::vector<Index> margins;
};

/// The value away from the borders that `loops` run into. Where it is a choice between a new value
/// and `skipped`, the new one.
Interior interior_of(const Expr& value, const Names& loops, const Access& skipped = {});

}  // namespace tilewright
