#include "ir/borders.h"

namespace tilewright {
namespace {

using Kind = Index::Kind;

constexpr Type kIndexType{Type::Kind::Signed, 64};
constexpr size_t kMostCases = 64;
// A smaller modulus is a pattern that repeats, and no array's extent.
constexpr int64_t kLeastPeriod = 32;

bool moves(const Index& index, const Names& loops) {
  return std::ranges::any_of(loops, [&](const std::string& loop) { return index.uses(loop); });
}

// One piece of a piecewise index.
struct Case {
  Index value;
  std::vector<Index> margins;
};

using Cases = std::vector<Case>;

template <typename Combine>
Cases combined(const Cases& first, const Cases& second, const Combine& combine) {
  Cases all;
  for (const Case& left : first) {
    for (const Case& right : second) {
      for (Case own : combine(left.value, right.value)) {
        append(own.margins, left.margins);
        append(own.margins, right.margins);
        if (all.size() < kMostCases) all.push_back(std::move(own));
      }
    }
  }
  return all;
}

Cases cases_of(Kind kind, const Index& left, const Index& right) {
  if (kind == Kind::Min) return {{left, {right - left}}, {right, {left - right}}};
  if (kind == Kind::Max) return {{left, {left - right}}, {right, {right - left}}};
  if (kind == Kind::Gate) return {{0, {left * -1 - 1}}, {right, {left}}};
  if (kind != Kind::Mod || right.constant().value_or(0) < kLeastPeriod)
    return {{Index::apply(kind, left, right)}};
  const Index nearest = left - floor_div(left.offset() + (right.offset() / 2), right) * right;
  return {{nearest, {nearest, right - 1 - nearest}}};
}

Cases cases_of(const Index& index, const Names& loops) {
  Cases sum = {{index.offset()}};
  for (const Index::Term& term : index.terms()) {
    Cases product = {{term.coefficient}};
    for (const auto& factor : term.factors) {
      Cases own = {{Index(Index::Term{1, {factor}})}};
      if (factor->kind != Kind::Variable && moves(own.front().value, loops)) {
        own = combined(cases_of(factor->operands[0], loops), cases_of(factor->operands[1], loops),
                       [&](const Index& left, const Index& right) {
                         return cases_of(factor->kind, left, right);
                       });
      }
      product =
          combined(product, own, [](const Index& a, const Index& b) { return Cases{{a * b}}; });
    }
    sum = combined(sum, product, [](const Index& a, const Index& b) { return Cases{{a + b}}; });
  }
  return sum;
}

// Of `i - 1`, `0`, `1 - i` and `i + n - 1`, the first is what most iterations take. A wrong guess
// only costs time.
Index usual_case(const Index& index, const Names& loops, std::vector<Index>& margins) {
  if (is_linear(index)) return index;
  const Cases cases = cases_of(index, loops);
  const Case& usual = *std::ranges::min_element(cases, {}, [&](const Case& own) {
    const auto falls = [&](const std::string& loop) { return own.value.step(loop).offset() < 0; };
    return std::tuple(without(loops, own.value.variables()).size(), own.value.terms().size(),
                      std::abs(own.value.offset()), std::ranges::count_if(loops, falls));
  });
  for (const Index& margin : usual.margins) add_once(margins, margin);
  return usual.value;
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
  return expr::same(condition, test_of(margin)) ? std::optional(margin) : std::nullopt;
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

std::vector<Expr> skip_tests(const Expr& value, const Access& skipped) {
  if (value->kind != ExprKind::Select || value->operands[2]->kind != ExprKind::Load ||
      value->operands[2]->access != skipped || guard_of(value->operands[2])) {
    return {};
  }
  return filtered(conjuncts(value->operands[0]),
                  [](const Expr& part) { return as_test(part).has_value(); });
}

Interior interior_of(const Expr& value, const Names& loops, const Access& skipped) {
  std::vector<Index> margins;
  for (const Expr& node : expr::nodes(value)) {
    for (const Expr& part :
         guard_of(node) ? conjuncts(guard_of(node)) : skip_tests(node, skipped)) {
      const auto margin = as_test(part);
      if (margin && moves(*margin, loops)) add_once(margins, *margin);
    }
  }
  // Tests that leave one value or none between them guard a border's own loads.
  const std::vector<Index> all = margins;
  std::erase_if(margins, [&](const Index& margin) {
    return std::ranges::any_of(
        all, [&](const Index& other) { return (margin + other).constant().value_or(1) <= 0; });
  });
  const Expr unguarded = assuming(value, mapped(margins, test_of));
  const Expr unclamped = expr::with_accesses(unguarded, [&](Access access) {
    for (Index& subscript : access.subscripts) subscript = usual_case(subscript, loops, margins);
    return access;
  });
  return {expr::rewrite(unclamped,
                        [&](const Expr& node) -> Expr {
                          if (node->kind != ExprKind::IndexValue) return nullptr;
                          return expr::index_value(node->type,
                                                   usual_case(node->index, loops, margins));
                        }),
          margins};
}

}  // namespace tilewright
