#pragma once

#include <string>
#include <vector>

#include "ir/core/statement.h"

// How a statement's value decomposes along its loops.
namespace tilewright {

/// The loops of `statement` that `value` depends on, in the statement's order.
Names loops_used(const Statement& statement, const Expr& value);

/// The largest subexpressions that vary with no more loops than one of their own loads, leaving out
/// the target's old value. In `C[i][j] + alpha * A[i][k] * B[k][j]` they are `alpha * A[i][k]` and
/// `B[k][j]`. Each can be computed ahead without changing a bit.
std::vector<Expr> operands_of(const Statement& statement);

/// `loops`, ordered by the subscripts of the widest load in `value`, so the contiguous one is last.
Names in_memory_order(Names loops, const Expr& value);

/// True when every subscript and index value in `value` moves by a constant step along `loop`.
bool moves_evenly(const Expr& value, const std::string& loop);

}  // namespace tilewright
