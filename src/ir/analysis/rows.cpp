#include "ir/analysis/rows.h"

#include "ir/analysis/operands.h"

namespace tilewright {

bool runs_on(const Kernel& kernel, const Statement& statement, const std::string& outer,
             const std::string& inner, const Index& extent) {
  std::vector<Expr> nodes = expr::nodes(statement.value);
  nodes.push_back(expr::load(statement.value->type, statement.target));
  return std::ranges::all_of(nodes, [&](const Expr& node) {
    if (node->kind == ExprKind::Gather) return false;
    if (node->kind != ExprKind::Load) return !node->index.uses(outer) && !node->index.uses(inner);
    return kernel.tensors.at(node->access.tensor).table_levels == 0 && moves_evenly(node, outer) &&
           moves_evenly(node, inner) &&
           step_of(kernel, node->access, outer) == step_of(kernel, node->access, inner) * extent;
  });
}

bool has_joined_rows(const Kernel& kernel, const Nest& nest) {
  constexpr int64_t kShort = 16;
  const Statement& statement = nest.statements().front();
  if (nest.statements().size() != 1 || statement.loops.size() < 2 || !nest.is_rectangular())
    return false;
  const std::string& inner = statement.loops.back();
  const Index extent = nest.span(inner).range.extent();
  return extent.constant().value_or(kShort) < kShort && extent.offset() > 1 &&
         step_of(kernel, statement.target, inner) == 1 &&
         runs_on(kernel, statement, *(statement.loops.end() - 2), inner, extent) &&
         nest.dependences().empty();
}

bool walks_table(const Kernel& kernel, const Access& access, const std::string& loop) {
  const size_t levels = kernel.tensors.at(access.tensor).table_levels;
  for (size_t level = 0; level < access.subscripts.size(); ++level) {
    const Index& own = access.subscripts[level];
    if (level + 1 == levels ? own.step(loop) != 1 : own.uses(loop)) return false;
  }
  return levels != 0;
}

}  // namespace tilewright
