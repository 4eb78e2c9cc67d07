#include "ir/analysis/twin_sums.h"

#include "ir/analysis/operands.h"

namespace tilewright {
namespace {

bool is_plain_sum(const Statement& statement) {
  const Expr& value = statement.value;
  const auto is_plain = [](const Expr& node) {
    return node->type.is_float() && node->kind != ExprKind::Select &&
           node->kind != ExprKind::Call && node->kind != ExprKind::Gather &&
           (node->kind != ExprKind::Load || node->operands.empty());
  };
  return value->kind == ExprKind::Binary && (value->name == "+" || value->name == "-") &&
         value->operands[0]->access == statement.target && !statement.ignored_loops().empty() &&
         !statement.stores_conditionally && statement.turn == Statement::Turn::Every &&
         std::ranges::all_of(expr::nodes(value), is_plain);
}

}  // namespace

bool are_twins(const Statement& first, const Statement& second) {
  if (first.loops != second.loops || shared_depth(first, second) < first.loops.size() ||
      !is_plain_sum(first) || !is_plain_sum(second) || first.target == second.target ||
      first.value->type != second.value->type || first.ignored_loops() != second.ignored_loops())
    return false;
  const auto covers = [](const Statement& own, const Statement& other) {
    const std::vector<Expr> operands = operands_of(own);
    return std::ranges::all_of(operands_of(other), [&](const Expr& wanted) {
      return std::ranges::any_of(operands,
                                 [&](const Expr& has) { return expr::same(has, wanted); });
    });
  };
  return covers(first, second) && covers(second, first) && first.domain.is_equal(second.domain) &&
         first.part.is_equal(second.part);
}

bool holds_twin_sums(const Nest& nest) {
  const std::vector<Statement>& sums = nest.statements();
  return sums.size() == 2 && are_twins(sums[0], sums[1]) && nest.is_rectangular() &&
         std::ranges::all_of(nest.dependences(), [&](const poly::Dependence& own) {
           const std::string target = sums[own.source.statement].target.text();
           return own.source.statement == own.sink.statement && own.source.text == target &&
                  own.sink.text == target;
         });
}

}  // namespace tilewright
