#include "ir/reductions.h"

#include <array>
#include <cmath>

namespace tilewright {
namespace {

constexpr std::array kOperators = {"+", "*", ">", "<", "&", "|", "^"};

bool is_extremum(Combiner combiner) {
  return combiner == Combiner::Maximum || combiner == Combiner::Minimum;
}

}  // namespace

Expr identity_of(Combiner combiner, Type type) {
  if (!is_extremum(combiner)) {
    return expr::number(
        type, combiner == Combiner::And ? -1 : static_cast<int64_t>(combiner == Combiner::Product));
  }
  const bool is_least = combiner == Combiner::Maximum;
  if (type.is_float()) return expr::real(type, is_least ? -INFINITY : INFINITY);
  const uint64_t least =
      type.kind == Type::Kind::Signed ? uint64_t{1} << static_cast<unsigned>(type.bits - 1) : 0;
  return expr::integer(type, static_cast<int64_t>(is_least ? least : least - 1));
}

Expr combine(Combiner combiner, const Expr& running, const Expr& next) {
  const Expr result = expr::binary(kOperators.at(static_cast<size_t>(combiner)), running, next);
  return is_extremum(combiner) ? expr::select(result, running, next) : result;
}

std::optional<Reduction> as_reduction(const Statement& statement) {
  const Expr& value = statement.value;
  const Expr running = expr::load(value->type, statement.target);
  for (const Expr& term : value->operands) {
    if (term->type != value->type ||
        contains(mapped(expr::loads(term), &Access::tensor), statement.target.tensor))
      continue;
    for (size_t index = 0; index < kOperators.size(); ++index) {
      const auto combiner = static_cast<Combiner>(index);
      if (expr::same(value, combine(combiner, running, term)) ||
          expr::same(value, combine(combiner, term, running))) {
        return Reduction{combiner, term};
      }
    }
  }
  return std::nullopt;
}

}  // namespace tilewright
