#include "ir/analysis/narrowing.h"

#include "ir/analysis/errors.h"
#include "ir/core/conditions.h"

namespace tilewright {
namespace {

// The low bits of these results depend on the low bits of their operands alone.
bool keeps_low_bits(const Expr& node) {
  static const Names operators = {"+", "-", "*", "&", "|", "^", "~"};
  return !node->type.is_float() && contains(operators, node->name);
}

Expr low_bits(Type type, const Expr& value) {
  if (value->type.bits >= type.bits) {
    if (value->kind == ExprKind::Cast && !value->operands[0]->type.is_float()) {
      return low_bits(type, value->operands[0]);
    }
    if (keeps_low_bits(value)) {
      ExprNode node = *value;
      node.type = type;
      return expr::with_operands(
          std::make_shared<const ExprNode>(node),
          mapped(value->operands, [&](const Expr& operand) { return low_bits(type, operand); }));
    }
  }
  return expr::cast(type, narrowed(value));
}

}  // namespace

Expr narrowed(const Expr& value) {
  return expr::rewrite(value, [](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Cast || node->type.is_float()) return nullptr;
    const Expr& wide = node->operands[0];
    if (!keeps_low_bits(wide) || wide->type.bits <= node->type.bits) return nullptr;
    return expr::cast(node->type, low_bits({Type::Kind::Unsigned, node->type.bits}, wide));
  });
}

int widest_along(const Expr& value, const std::string& loop, bool is_conditional) {
  int widest = value->type.bytes();
  // A test becomes a range of lanes, and its index never enters a vector.
  if (as_test(value) || value->kind == ExprKind::Gather) return widest;
  is_conditional = is_conditional || value->kind == ExprKind::Select || expr::is_logical(value);
  for (const Expr& operand : value->operands) {
    // Under a test, a call that sets errno runs in the lanes that reach it.
    if (expr::uses(operand, loop) || (is_conditional && may_set_errno(operand)))
      widest = std::max(widest, widest_along(operand, loop, is_conditional));
  }
  return widest;
}

}  // namespace tilewright
