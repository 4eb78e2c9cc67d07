#include "ir/operands.h"

#include "ir/borders.h"

namespace tilewright {
namespace {

bool is_operand(const Statement& statement, const Expr& value) {
  const std::vector<Expr> nodes = expr::nodes(value);
  if (contains(expr::loads(value), statement.target) ||
      std::ranges::any_of(nodes, expr::may_trap)) {
    return false;
  }
  const Names used = loops_used(statement, value);
  return std::ranges::any_of(nodes, [&](const Expr& node) {
    return node->kind == ExprKind::Load && loops_used(statement, node) == used;
  });
}

void collect_operands(const Statement& statement, const Expr& value, std::vector<Expr>& found) {
  if (!is_operand(statement, value)) {
    for (const Expr& part : value->operands) collect_operands(statement, part, found);
  } else if (std::ranges::none_of(found, [&](const Expr& old) { return expr::same(old, value); })) {
    found.push_back(value);
  }
}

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

Names loops_used(const Statement& statement, const Expr& value) {
  return filtered(statement.loops,
                  [&](const std::string& loop) { return expr::uses(value, loop); });
}

std::vector<Expr> operands_of(const Statement& statement) {
  std::vector<Expr> found;
  collect_operands(statement, statement.value, found);
  return found;
}

Names in_memory_order(Names loops, const Expr& value) {
  const std::vector<Access> loads = expr::loads(value);
  const Access& widest = *std::ranges::max_element(loads, {}, [&](const Access& access) {
    return std::ranges::count_if(loops, [&](const std::string& loop) { return access.uses(loop); });
  });
  std::ranges::stable_sort(loops, {}, [&](const std::string& loop) {
    // Earlier dimensions first, and within one the larger steps first.
    for (size_t dimension = 0; dimension < widest.subscripts.size(); ++dimension) {
      const Index step = widest.subscripts[dimension].step(loop);
      if (step != 0) return std::pair(dimension + 1, -std::abs(step.offset()));
    }
    return std::pair(size_t{0}, int64_t{0});
  });
  return loops;
}

bool moves_evenly(const Expr& value, const std::string& loop) {
  const auto even = [&](const Index& index) { return index.step(loop).constant().has_value(); };
  return std::ranges::all_of(expr::nodes(value), [&](const Expr& node) {
    return even(node->index) && std::ranges::all_of(node->access.subscripts, even);
  });
}

Expr narrowed(const Expr& value) {
  return expr::rewrite(value, [](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Cast || node->type.is_float()) return nullptr;
    const Expr& wide = node->operands[0];
    if (!keeps_low_bits(wide) || wide->type.bits <= node->type.bits) return nullptr;
    return expr::cast(node->type, low_bits({Type::Kind::Unsigned, node->type.bits}, wide));
  });
}

int widest_along(const Expr& value, const std::string& loop) {
  int widest = value->type.bytes();
  // A test becomes a range of lanes, and its index never enters a vector.
  if (as_test(value)) return widest;
  for (const Expr& operand : value->operands) {
    if (expr::uses(operand, loop)) widest = std::max(widest, widest_along(operand, loop));
  }
  return widest;
}

}  // namespace tilewright
