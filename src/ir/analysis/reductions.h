#pragma once

#include <cstdint>
#include <optional>

#include "ir/core/statement.h"

namespace tilewright {

/// An operation that is associative and commutative, apart from rounding.
enum class Combiner : std::uint8_t {
  Sum,
  Product,
  Maximum,  ///< `a > b ? a : b`, which forgets a NaN in `a`.
  Minimum,
  And,
  Or,
  Xor,
  MaximumOrNan,  ///< `a > b || a != a ? a : b`
  MinimumOrNan,
};

/// For a minimum or maximum of floats, the one that is NaN if any term is. Others stay.
Combiner keeping_nan(Combiner combiner, Type type);
bool keeps_nan(Combiner combiner);
bool is_maximum(Combiner combiner);

Expr identity_of(Combiner combiner, Type type);
Expr combine(Combiner combiner, const Expr& running, const Expr& next);

/// A `?:` that picks the lesser or the greater of the two values that it compares.
struct Choice {
  Combiner combiner;
  bool is_strict;  ///< Between equal values, such as +0 and -0, it picks its last operand.
};
std::optional<Choice> as_choice(const Expr& node);

/// `target = combine(target, term)`, where the term does not spell the target.
struct Reduction {
  Combiner combiner;
  Expr term;
};

std::optional<Reduction> as_reduction(const Statement& statement);

}  // namespace tilewright
