#include "ir/analysis/pairs.h"

#include "ir/analysis/reductions.h"
#include "ir/core/ranges.h"

namespace tilewright {

bool joins_factors(const std::string& function) {
  return function == kPair || function == kQuad;
}

bool adds_products(const std::string& function) {
  return function == kAddPairs || function == kAddQuads || function == kAddFittingQuads;
}

Expr as_products(const Expr& sum) {
  constexpr Type kWrapping{Type::Kind::Unsigned, 32};
  if (!adds_products(sum->name) || !joins_factors(sum->operands[1]->name) ||
      !joins_factors(sum->operands[2]->name))
    return nullptr;
  const std::vector<Expr>& left = sum->operands[1]->operands;
  const std::vector<Expr>& right = sum->operands[2]->operands;
  Expr total = expr::cast(kWrapping, sum->operands[0]);
  for (size_t term = 0; term < left.size(); ++term)
    total =
        expr::binary("+", total, expr::cast(kWrapping, expr::binary("*", left[term], right[term])));
  return expr::cast(sum->type, total);
}

std::optional<std::array<Expr, 2>> short_factors(const Statement& statement) {
  const Type type = statement.value->type;
  const auto reduction = as_reduction(statement);
  if (!reduction || reduction->combiner != Combiner::Sum || type.is_float() ||
      type.bits != kInt.bits || statement.stores_conditionally ||
      statement.value->kind != ExprKind::Binary)
    return std::nullopt;
  // Only the low 32 bits of a term matter.
  Expr product = reduction->term;
  const auto is_wide = [](const Expr& own) {
    return !own->type.is_float() && own->type.bits >= kInt.bits;
  };
  while (product->kind == ExprKind::Cast && is_wide(product->operands[0]))
    product = product->operands[0];
  // Vector code computes an operand for idle lanes too, and a call may set errno.
  const auto is_plain = [](const Expr& own) {
    return own->kind != ExprKind::Call && !expr::may_trap(own);
  };
  const auto is_short = [&](const Expr& own) {
    return fits(range_of(own), {Type::Kind::Signed, 16}) &&
           std::ranges::all_of(expr::nodes(own), is_plain);
  };
  if (product->kind != ExprKind::Binary || product->name != "*" ||
      !std::ranges::all_of(product->operands, is_short))
    return std::nullopt;
  return std::array{expr::cast(kInt, product->operands[0]), expr::cast(kInt, product->operands[1])};
}

std::optional<std::array<Expr, 2>> byte_factors(const Statement& statement) {
  const auto factors = short_factors(statement);
  if (!factors) return std::nullopt;
  const auto& [left, right] = *factors;
  for (const auto& own : {std::array{left, right}, std::array{right, left}}) {
    if (fits(range_of(own[0]), {Type::Kind::Unsigned, 8}) &&
        fits(range_of(own[1]), {Type::Kind::Signed, 8}))
      return own;
  }
  return std::nullopt;
}

Expr load_of_factor(Expr factor) {
  while (factor->kind == ExprKind::Cast && !factor->type.is_float() &&
         fits(range_of(factor->operands[0]), factor->type))
    factor = factor->operands[0];
  return factor->kind == ExprKind::Load ? factor : nullptr;
}

std::string tensor_of_factor(const Expr& factor) {
  const Expr load = load_of_factor(factor);
  return load ? load->access.tensor : "";
}

}  // namespace tilewright
