#include "ir/analysis/operands.h"

#include "ir/analysis/errors.h"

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

// A packed operand is computed whatever condition it stands under.
void collect_operands(const Statement& statement, const Expr& value, bool is_certain,
                      std::vector<Expr>& found) {
  if (value->kind == ExprKind::Gather) return;
  if (!is_operand(statement, value) || (!is_certain && may_set_errno(value))) {
    for (size_t index = 0; index < value->operands.size(); ++index) {
      collect_operands(statement, value->operands[index],
                       is_certain && !is_conditional(value, index), found);
    }
  } else if (std::ranges::none_of(found, [&](const Expr& old) { return expr::same(old, value); })) {
    found.push_back(value);
  }
}

}  // namespace

Names loops_used(const Statement& statement, const Expr& value) {
  return filtered(statement.loops,
                  [&](const std::string& loop) { return expr::uses(value, loop); });
}

std::vector<Expr> operands_of(const Statement& statement) {
  std::vector<Expr> found;
  collect_operands(statement, statement.value, true, found);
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

}  // namespace tilewright
