#include "ir/core/conditions.h"
#include "ir/core/ranges.h"

namespace tilewright {
namespace {

bool may_skip(const Expr& value, const Access& skipped) {
  return value->kind == ExprKind::Select && value->operands[2]->kind == ExprKind::Load &&
         value->operands[2]->access == skipped;
}

std::optional<int64_t> constant_of(const Expr& value) {
  if (value->kind == ExprKind::IndexValue) {
    const auto own = value->index.constant();
    const auto number = static_cast<double>(own.value_or(0));
    return fits({number, number}, value->type) ? own : std::nullopt;
  }
  if (contains(mapped(expr::nodes(value), &ExprNode::kind), ExprKind::Call)) return std::nullopt;
  const ValueRange range = range_of(value);
  return range.least == range.most && fits(range, value->type)
             ? std::optional(static_cast<int64_t>(range.least))
             : std::nullopt;
}

std::optional<Index> as_index(const Expr& value) {
  constexpr int64_t kLargestLiteral = int64_t{1} << 40U;
  if (value->type != kIndexType) return std::nullopt;
  if (value->kind == ExprKind::IndexValue) return value->index;
  if (value->kind == ExprKind::Literal && value->integer > -kLargestLiteral &&
      value->integer < kLargestLiteral)
    return value->integer;
  if (value->kind != ExprKind::Binary) return std::nullopt;
  const auto left = as_index(value->operands[0]);
  const auto right = as_index(value->operands[1]);
  if (!left || !right) return std::nullopt;
  if (value->name == "+") return *left + *right;
  if (value->name == "-") return *left - *right;
  const auto is_small = [](const Index& own) {
    return own.constant() && std::abs(own.offset()) <= 1024;
  };
  const auto is_name = [](const Expr& own) { return own->operands.empty(); };
  if (value->name != "*" || !(is_small(*left) || is_small(*right)) ||
      !std::ranges::all_of(value->operands, is_name))
    return std::nullopt;
  return *left * *right;
}

// Null where it always holds.
Expr remaining(const Expr& condition, const std::vector<Expr>& facts) {
  Expr rest;
  for (const Expr& part : conjuncts(condition)) {
    if (std::ranges::none_of(facts, [&](const Expr& fact) { return expr::same(fact, part); }))
      rest = conjunction(rest, assuming(part, facts));
  }
  return rest;
}

}  // namespace

Expr test_of(const Index& margin) {
  return expr::binary(">=", expr::index_value(kIndexType, margin), expr::integer(kIndexType, 0));
}

std::optional<Index> as_test(const Expr& condition) {
  if (condition->name != ">=" || condition->operands[0]->kind != ExprKind::IndexValue)
    return std::nullopt;
  const Index& margin = condition->operands[0]->index;
  return is_affine(margin) && expr::same(condition, test_of(margin)) ? std::optional(margin)
                                                                     : std::nullopt;
}

Expr conjunction(const Expr& first, const Expr& second) {
  if (!first || !second) return first ? first : second;
  return expr::binary("&&", first, second);
}

std::vector<Expr> conjuncts(const Expr& condition) {
  if (!condition) return {};
  if (condition->name != "&&") return {condition};
  std::vector<Expr> parts = conjuncts(condition->operands[0]);
  append(parts, conjuncts(condition->operands[1]));
  return parts;
}

Expr negation(const Expr& condition) {
  if (const auto margin = as_test(condition)) return test_of(*margin * -1 - 1);
  if (condition->name != "&&" && condition->name != "||") return expr::unary("!", condition);
  return expr::binary(condition->name == "&&" ? "||" : "&&", negation(condition->operands[0]),
                      negation(condition->operands[1]));
}

Expr tests_for(const isl::set& condition) {
  constexpr unsigned kMostPieces = 6;
  const isl::set simple = condition.coalesce();
  if (simple.n_basic_set() > kMostPieces || simple.involves_locals()) return nullptr;
  Expr any;
  simple.foreach_basic_set([&](const isl::set& piece) {
    Expr all;
    for (const Index& margin : margins_of(piece).value_or(std::vector<Index>{}))
      all = conjunction(all, test_of(margin));
    if (!all) all = test_of(0);
    any = any ? expr::binary("||", any, all) : all;
  });
  return any ? any : test_of(-1);
}

bool has_only_tests(const Expr& condition) {
  if (condition->name != "&&" && condition->name != "||") return as_test(condition).has_value();
  return std::ranges::all_of(condition->operands, has_only_tests);
}

std::vector<Index> margins_where(const Expr& condition, bool holds) {
  const std::string& op = condition->name;
  const std::vector<Expr>& sides = condition->operands;
  if (op == "!") return margins_where(sides[0], !holds);
  if (op == (holds ? "&&" : "||")) {
    std::vector<Index> both = margins_where(sides[0], holds);
    append(both, margins_where(sides[1], holds));
    return both;
  }
  const auto left = expr::is_comparison(condition) ? as_index(sides[0]) : std::nullopt;
  const auto right = left ? as_index(sides[1]) : std::nullopt;
  if (!left || !right) return {};
  if (op == (holds ? "==" : "!=")) return {*left - *right, *right - *left};
  if (op == "==" || op == "!=") return {};
  const Index margin =
      (op.starts_with('<') ? *right - *left : *left - *right) - (op.ends_with('=') ? 0 : 1);
  return {holds ? margin : -1 - margin};
}

isl::set where_possible(const Expr& condition) {
  isl::set possible = poly::always();
  for (const Expr& part : conjuncts(condition)) {
    if (const auto margin = as_test(part)) possible = possible.intersect(at_most(0, *margin));
    if (part->name == "||") {
      possible = possible.intersect(
          where_possible(part->operands[0]).unite(where_possible(part->operands[1])));
    }
  }
  return possible;
}

Expr guard_of(const Expr& node) {
  return node->kind == ExprKind::Load && !node->operands.empty() ? node->operands[0] : nullptr;
}

bool has_guards(const Expr& value) {
  return std::ranges::any_of(expr::nodes(value),
                             [](const Expr& node) { return guard_of(node) != nullptr; });
}

Expr assuming(const Expr& value, const std::vector<Expr>& facts) {
  if (facts.empty()) return value;
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Select && !guard_of(node)) return nullptr;
    const Expr rest = remaining(node->operands[0], facts);
    if (node->kind == ExprKind::Load)
      return expr::with_operands(node, rest ? std::vector{rest} : std::vector<Expr>{});
    const Expr if_true = assuming(node->operands[1], facts);
    return rest ? expr::select(rest, if_true, assuming(node->operands[2], facts)) : if_true;
  });
}

std::optional<bool> outcome_of(const Expr& condition) {
  const std::vector<Expr>& operands = condition->operands;
  if (expr::is_logical(condition)) {
    const auto first = outcome_of(operands[0]);
    if (!first) return std::nullopt;
    if (operands.size() == 1) return !*first;
    return *first == (condition->name == "||") ? first : outcome_of(operands[1]);
  }
  const bool compares = expr::is_comparison(condition);
  const auto left = constant_of(compares ? operands[0] : condition);
  const auto right = compares ? constant_of(operands[1]) : 0;
  if (!left || !right) return std::nullopt;
  const std::string op = compares ? condition->name : "!=";
  if (*left == *right) return op == "==" || op == "<=" || op == ">=";
  return op == "!=" || op.front() == (*left < *right ? '<' : '>');
}

Expr without_settled_tests(const Expr& value) {
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Select && !guard_of(node)) return nullptr;
    const auto holds = outcome_of(node->operands[0]);
    if (!holds) return nullptr;
    if (node->kind == ExprKind::Select)
      return without_settled_tests(node->operands[*holds ? 1 : 2]);
    return *holds ? expr::with_operands(node, {}) : expr::number(node->type, 0);
  });
}

Expr data_test(const Expr& value, const Access& skipped) {
  if (!may_skip(value, skipped)) return nullptr;
  const std::vector<Access> read = expr::loads(value->operands[0]);
  return read.empty() || contains(read, skipped) ? nullptr : value->operands[0];
}

Expr data_test_outside(const Expr& value, const Access& skipped, const Names& loops) {
  if (!may_skip(value, skipped)) return nullptr;
  Expr test;
  for (const Expr& part : conjuncts(value->operands[0])) {
    const auto changes = [&](const std::string& loop) { return expr::uses(part, loop); };
    if (std::ranges::any_of(loops, changes) || contains(expr::loads(part), skipped)) break;
    test = conjunction(test, part);
  }
  return test && !expr::loads(test).empty() ? test : nullptr;
}

std::vector<Expr> skip_tests(const Expr& value, const Access& skipped) {
  if (!may_skip(value, skipped) || guard_of(value->operands[2])) return {};
  return filtered(conjuncts(value->operands[0]),
                  [](const Expr& part) { return as_test(part).has_value(); });
}

}  // namespace tilewright
