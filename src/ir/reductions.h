#pragma once

#include <cstdint>
#include <optional>

#include "ir/statement.h"

namespace tilewright {

/// An operation that is associative and commutative, apart from rounding.
enum class Combiner : std::uint8_t { Sum, Product, Maximum, Minimum, And, Or, Xor };

Expr identity_of(Combiner combiner, Type type);
Expr combine(Combiner combiner, const Expr& running, const Expr& next);

/// `target = combine(target, term)`, where the term does not read the target's tensor.
struct Reduction {
  Combiner combiner;
  Expr term;
};

std::optional<Reduction> as_reduction(const Statement& statement);

}  // namespace tilewright
