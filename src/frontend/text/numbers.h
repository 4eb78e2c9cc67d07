#pragma once

#include "ir/core/expr.h"
#include "ir/core/schedule.h"

// The language's arithmetic, which has a value wherever C's is undefined.
namespace tilewright::text {

Expr literal(Type type, const Term& term, const std::string& sign);

/// A float saturates, and gives 0 for NaN.
Expr converted(Type type, const Expr& operand);

/// An integer `/` or `%` gives 0 for a zero divisor, and otherwise wraps.
Expr divided(const std::string& op, const Expr& left, const Expr& right);

/// A count that is negative or not below the width shifts all bits out.
Expr shifted(const std::string& op, const Expr& value, const Expr& count);

/// The number of arguments of `abs`, `min`, `max` or a function of libm.
std::optional<size_t> arity_of(const std::string& function);
Expr applied(const std::string& function, const std::vector<Expr>& arguments);

}  // namespace tilewright::text
