#include "ir/core/irregular.h"

#include "ir/core/conditions.h"

namespace tilewright {
namespace {

bool any_node(const Expr& value, const std::function<bool(const Expr&)>& is_wanted) {
  return is_wanted(value) || std::ranges::any_of(value->operands, [&](const Expr& own) {
           return any_node(own, is_wanted);
         });
}

}  // namespace

Gather Gather::of(const Expr& node) {
  const Expr& is_read = node->operands[3];
  Gather gather{node->operands[0], node->operands[1], node->operands[2]->index};
  if (is_read->kind == ExprKind::Select) gather.guard = is_read->operands[0];
  if (is_read->kind == ExprKind::Literal && is_read->integer == 0) gather.guard = is_read;
  return gather;
}

// As a choice, the guard is simplified wherever a statement's conditions are.
Expr Gather::value() const {
  const Expr always = expr::integer(kInt, 1);
  return expr::gather({array, data, expr::index_value(kIndexType, rest),
                       guard ? expr::select(guard, always, expr::integer(kInt, 0)) : always});
}

std::optional<Exit> Exit::of(const Expr& node) {
  if (node->name != expr::kOpenExit && node->name != expr::kEarlyExit) return std::nullopt;
  return Exit{node->operands[1]->index.text(), node->operands[0], node->name == expr::kOpenExit};
}

Expr Exit::value() const {
  return expr::binary(is_open ? expr::kOpenExit : expr::kEarlyExit, goes_on,
                      expr::index_value(kIndexType, Index::variable(loop)));
}

Expr Exit::trips() const {
  const bool counts = is_open && goes_on->name == "<" &&
                      goes_on->operands[0]->kind == ExprKind::IndexValue &&
                      goes_on->operands[0]->index == Index::variable(loop) &&
                      !expr::uses(goes_on->operands[1], loop);
  return counts ? goes_on->operands[1] : nullptr;
}

std::vector<Exit> exits_in(const Expr& value) {
  std::vector<Exit> exits;
  for (const Expr& node : expr::nodes(value)) {
    if (const auto exit = Exit::of(node)) exits.push_back(*exit);
  }
  return exits;
}

Expr without_exits(const Expr& value) {
  return steers_loops(value) ? assuming(value, mapped(exits_in(value), &Exit::value)) : value;
}

std::optional<Exit> exit_of(const Statement& statement, const std::string& loop) {
  const Expr& value = statement.value;
  const auto count = Count::of(statement);
  const bool may_skip =
      value->kind == ExprKind::Select && value->operands[2]->access == statement.target;
  if (!count && !may_skip) return std::nullopt;
  for (const Expr& part : conjuncts(count ? count->guard : value->operands[0])) {
    auto exit = Exit::of(part);
    if (exit && exit->loop == loop) return exit;
  }
  return std::nullopt;
}

std::optional<Count> Count::of(const Statement& statement) {
  const Expr& sum = statement.value;
  if (sum->name != "+" || sum->kind != ExprKind::Binary ||
      sum->operands[0]->access != statement.target || sum->operands[1]->kind != ExprKind::Select)
    return std::nullopt;
  const std::vector<Expr>& term = sum->operands[1]->operands;
  std::vector<Expr> tests = conjuncts(term[0]);
  const Expr pick = tests.back();
  if (pick->name != expr::kPick || statement.loops.empty() ||
      pick->operands[1]->index != Index::variable(statement.loops.back()))
    return std::nullopt;
  tests.pop_back();
  Count count{pick->operands[0]->operands[0], term[1]};
  for (const Expr& test : tests) count.guard = conjunction(count.guard, test);
  return count;
}

Expr Count::term(const std::string& loop) const {
  const Expr counter = expr::index_value(kIndexType, Index::variable(loop));
  const Expr pick = expr::binary(expr::kPick, expr::binary("==", bin, counter), counter);
  return expr::select(conjunction(guard, pick), amount, expr::number(amount->type, 0));
}

bool has_gather(const Expr& value) {
  return any_node(value, [](const Expr& node) { return node->kind == ExprKind::Gather; });
}

bool steers_loops(const Expr& value) {
  return any_node(value, expr::steers_loop);
}

bool is_irregular(const Statement& statement) {
  return has_gather(statement.value) || steers_loops(statement.value);
}

}  // namespace tilewright
