#pragma once

#include <array>

#include "ir/core/statement.h"

// Sums of products that take two terms in each step, as x86's `pmaddwd` does.
namespace tilewright {

/// `pair(a, b)` is an `int` with the low 16 bits of `a` in its low half, and those of `b` above.
inline constexpr const char* kPair = "pair";
/// `add_pairs(sum, p, q)` adds the products of the signed halves of `p` and `q`, and wraps.
inline constexpr const char* kAddPairs = "add_pairs";

/// For a 32-bit sum of products whose factors fit 16 signed bits, those factors as `int`.
std::optional<std::array<Expr, 2>> short_factors(const Statement& statement);

}  // namespace tilewright
