#include "ir/analysis/reductions.h"

#include <array>
#include <cmath>

#include "ir/analysis/narrowing.h"
#include "ir/analysis/pairs.h"
#include "ir/core/ranges.h"

namespace tilewright {
namespace {

constexpr std::array kOperators = {"+", "*", ">", "<", "&", "|", "^"};

bool is_extremum(Combiner combiner) {
  return combiner == Combiner::Maximum || combiner == Combiner::Minimum || keeps_nan(combiner);
}

Expr is_nan(const Expr& value) {
  return expr::binary("!=", value, value);
}

// C computes in `int` what it stores in a narrower integer. This is the same step in that type.
Expr without_promotion(const Expr& value) {
  const Type type = value->type;
  if (type.is_float() || type.bits >= kInt.bits) return value;
  const Expr& wide = value->kind == ExprKind::Cast ? value->operands[0] : value;
  if (wide->type.is_float() || wide->type.bits < type.bits) return value;
  const auto narrow = [&](Expr own) {
    while (own->kind == ExprKind::Cast && own->type.bits >= type.bits &&
           !own->operands[0]->type.is_float())
      own = own->operands[0];
    return narrowed(expr::cast(type, own));
  };
  const std::vector<Expr>& parts = wide->operands;
  if (wide->kind == ExprKind::Binary && !expr::is_comparison(wide) &&
      (contains(kOperators, wide->name) || wide->name == "-"))
    return expr::binary(wide->name, narrow(parts[0]), narrow(parts[1]));
  if (wide->kind != ExprKind::Select || !expr::is_comparison(parts[0])) return value;
  const std::vector<Expr>& sides = parts[0]->operands;
  const auto keeps_value = [&](const Expr& own) {
    return !own->type.is_float() && fits(range_of(own), type);
  };
  if (!std::ranges::all_of(sides, keeps_value)) return value;
  return expr::select(expr::binary(parts[0]->name, narrow(sides[0]), narrow(sides[1])),
                      narrow(parts[1]), narrow(parts[2]));
}

}  // namespace

Combiner keeping_nan(Combiner combiner, Type type) {
  if (!type.is_float() || !is_extremum(combiner)) return combiner;
  return is_maximum(combiner) ? Combiner::MaximumOrNan : Combiner::MinimumOrNan;
}

bool keeps_nan(Combiner combiner) {
  return combiner == Combiner::MaximumOrNan || combiner == Combiner::MinimumOrNan;
}

bool is_maximum(Combiner combiner) {
  return combiner == Combiner::Maximum || combiner == Combiner::MaximumOrNan;
}

Expr identity_of(Combiner combiner, Type type) {
  if (!is_extremum(combiner)) {
    return expr::number(
        type, combiner == Combiner::And ? -1 : static_cast<int64_t>(combiner == Combiner::Product));
  }
  const bool is_least = is_maximum(combiner);
  if (type.is_float()) return expr::real(type, is_least ? -HUGE_VAL : HUGE_VAL);
  const uint64_t least =
      type.kind == Type::Kind::Signed ? uint64_t{1} << static_cast<unsigned>(type.bits - 1) : 0;
  return expr::integer(type, static_cast<int64_t>(is_least ? least : least - 1));
}

Expr combine(Combiner combiner, const Expr& running, const Expr& next) {
  if (keeps_nan(combiner)) {
    const Expr wins = expr::binary(is_maximum(combiner) ? ">" : "<", running, next);
    return expr::select(expr::binary("||", wins, is_nan(running)), running, next);
  }
  const Expr result = expr::binary(kOperators.at(static_cast<size_t>(combiner)), running, next);
  return is_extremum(combiner) ? expr::select(result, running, next) : result;
}

std::optional<Choice> as_choice(const Expr& node) {
  if (node->kind != ExprKind::Select) return std::nullopt;
  const Expr& condition = node->operands[0];
  if (node->type.is_float() && condition->name == "||" &&
      expr::same(condition->operands[1], is_nan(node->operands[1]))) {
    const auto plain =
        as_choice(expr::select(condition->operands[0], node->operands[1], node->operands[2]));
    if (plain && plain->is_strict) return Choice{keeping_nan(plain->combiner, node->type), true};
  }
  if (!expr::is_comparison(condition)) return std::nullopt;
  if (condition->name == "==" || condition->name == "!=") return std::nullopt;
  for (size_t side = 0; side < 2; ++side) {
    if (expr::same(condition->operands[side], node->operands[1]) &&
        expr::same(condition->operands[1 - side], node->operands[2])) {
      const bool is_least = condition->name.starts_with('<') == (side == 0);
      return Choice{is_least ? Combiner::Minimum : Combiner::Maximum, condition->name.size() == 1};
    }
  }
  return std::nullopt;
}

std::optional<Reduction> as_reduction(const Statement& statement) {
  const Expr value = without_promotion(statement.value);
  if (value->kind == ExprKind::Call && adds_products(value->name)) {
    const std::vector<Expr>& own = value->operands;
    if (own[0]->access != statement.target) return std::nullopt;
    return Reduction{Combiner::Sum,
                     expr::with_operands(value, {expr::integer(value->type, 0), own[1], own[2]})};
  }
  std::optional<Combiner> combiner;
  if (const auto choice = as_choice(value)) combiner = choice->combiner;
  if (value->kind == ExprKind::Binary && contains(kOperators, value->name) &&
      !expr::is_comparison(value)) {
    combiner = static_cast<Combiner>(position_of(kOperators, value->name));
  }
  const bool subtracts = value->kind == ExprKind::Binary && value->name == "-";
  if (!combiner && !subtracts) return std::nullopt;
  const Expr running = expr::load(value->type, statement.target);
  const size_t first = value->operands.size() - 2;
  for (size_t side = 0; side < (subtracts ? 1 : 2); ++side) {
    const Expr& term = value->operands[first + 1 - side];
    if (expr::same(value->operands[first + side], running) &&
        !contains(expr::loads(term), statement.target)) {
      return Reduction{combiner.value_or(Combiner::Sum), subtracts ? expr::unary("-", term) : term};
    }
  }
  return std::nullopt;
}

}  // namespace tilewright
