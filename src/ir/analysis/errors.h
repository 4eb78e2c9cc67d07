#pragma once

#include "ir/kernel/kernel.h"

// Calls that report errors in `errno`. They must run just where the source's do. Where a region can
// report two kinds of error, the one that the source would report last counts: each such call then
// has more operands than arguments, which give its place in the source's order.
namespace tilewright {

bool sets_errno(const Expr& node);
bool may_set_errno(const Expr& value);
bool may_set_errno(const Kernel& kernel);

std::vector<Expr> arguments_of(const Expr& call);

/// Earlier calls have the lexically smaller date. Empty where the order does not matter.
std::vector<Index> date_of(const Expr& call);

/// True where C evaluates that operand of `node` only under some condition.
bool is_conditional(const Expr& node, size_t operand);

/// The nodes of `value` that are evaluated whenever it is.
std::vector<Expr> certain_nodes(const Expr& value);

}  // namespace tilewright
