#pragma once

#include <array>

#include "ir/core/statement.h"

// Sums of products that take two or four terms in each step, as x86's `pmaddwd` and `vpdpbusd` do.
namespace tilewright {

/// `pair(a, b)` is an `int` with the low 16 bits of `a` in its low half, and those of `b` above.
inline constexpr const char* kPair = "pair";
/// `add_pairs(sum, p, q)` adds the products of the signed halves of `p` and `q`, and wraps.
inline constexpr const char* kAddPairs = "add_pairs";

/// `quad(a, b, c, d)` is the same with four bytes.
inline constexpr const char* kQuad = "quad";
/// `add_quads(sum, p, q)` takes the bytes of `p` as unsigned, and those of `q` as signed.
inline constexpr const char* kAddQuads = "add_quads";
/// The same, where the bytes of `q` have passed the test of `when fits_quads(...)`.
inline constexpr const char* kAddFittingQuads = "add_fitting_quads";
inline constexpr const char* kFitsQuads = "fits_quads";

/// True for `pair` and `quad`.
bool joins_factors(const std::string& function);
/// True for the functions that add up the products of those.
bool adds_products(const std::string& function);

/// Such a sum in plain arithmetic, where it joins its factors itself. Else null.
Expr as_products(const Expr& sum);

/// For a 32-bit sum of products whose factors fit 16 signed bits, those factors as `int`.
std::optional<std::array<Expr, 2>> short_factors(const Statement& statement);
/// The same where the first fits an unsigned byte, and the second a signed one.
std::optional<std::array<Expr, 2>> byte_factors(const Statement& statement);

/// The load whose value such a factor has, or null.
Expr load_of_factor(Expr factor);
/// Its tensor, or nothing.
std::string tensor_of_factor(const Expr& factor);

}  // namespace tilewright
