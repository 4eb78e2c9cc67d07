#include "ir/analysis/roundings.h"

namespace tilewright {
namespace {

bool is_cast(const Expr& node, Type from, Type to) {
  return node->kind == ExprKind::Cast && node->type == to && node->operands[0]->type == from;
}

}  // namespace

bool widens_rounded_double(const Kernel& kernel, const Expr& node) {
  if (!is_cast(node, kFloat, kDouble)) return false;
  const Expr& value = node->operands[0];
  if (value->kind != ExprKind::Load) return is_cast(value, kDouble, kFloat);
  return std::ranges::any_of(statements_in(kernel.body), [&](const Statement& own) {
    return own.target.tensor == value->access.tensor && is_cast(own.value, kDouble, kFloat) &&
           !contains(expr::nodes(own.value), value);
  });
}

}  // namespace tilewright
