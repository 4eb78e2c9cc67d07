#pragma once

#include <optional>
#include <vector>

#include "ir/core/affine.h"
#include "ir/core/expr.h"

// Conditions within values: tests of affine margins, and the guards of loads.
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

/// What is not negative where a condition on indices holds, or else where it fails.
std::vector<Index> margins_where(const Expr& condition, bool holds);

/// Holds wherever `condition` does, whatever the data is.
isl::set where_possible(const Expr& condition);

/// Null for any node but a guarded load.
Expr guard_of(const Expr& node);
bool has_guards(const Expr& value);

/// `value` without the choices and guards that `facts` decide.
Expr assuming(const Expr& value, const std::vector<Expr>& facts);

/// Whether a condition holds, where its constants settle that.
std::optional<bool> outcome_of(const Expr& condition);
/// `value` without the choices and guards that are settled so.
Expr without_settled_tests(const Expr& value);

/// The condition under which `value` is anything but the element `skipped`, where that reads other
/// data. Else null.
Expr data_test(const Expr& value, const Access& skipped);
/// The same for just the first parts of that condition, up to one that changes along `loops`.
Expr data_test_outside(const Expr& value, const Access& skipped, const Names& loops);

/// The tests that must all hold for `value` to be anything but the element `skipped`.
std::vector<Expr> skip_tests(const Expr& value, const Access& skipped);

}  // namespace tilewright
