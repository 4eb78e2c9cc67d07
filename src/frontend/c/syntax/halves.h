#pragma once

#include "frontend/c/syntax/syntax.h"
#include "ir/core/expr.h"

// A `_Float16` is computed as a float that holds its value. One operation then rounds as it would
// in 16 bits. But compilers differ on whether they round its result before the next one uses it.
namespace tilewright::clang_c {

inline constexpr Type kHalf{Type::Kind::Half, 16};

/// True for a sum, difference, product or quotient of such numbers, and for its negation.
bool is_half_arithmetic(const clang::Expr* source);

/// How the result of such an operation is used.
enum class HalfUse : std::uint8_t { Operand, AsFloat };

/// True where the compiler keeps the float's bits for that use.
bool keeps_excess(const Syntax& syntax, HalfUse use);

/// The uses that `node` makes of its operands. Throws a located Error for any other on which
/// compilers differ.
std::vector<HalfUse> half_uses(const Syntax& syntax, const clang::Expr* node);

/// The 16 bits of a number. Throws Error for a double, which a float on the way would round twice.
Expr to_half(const Expr& number);

/// The nearest float that 16 bits can hold.
Expr rounded_to_half(const Expr& number);

}  // namespace tilewright::clang_c
