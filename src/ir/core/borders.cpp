#include "ir/core/borders.h"

namespace tilewright {
namespace {

using Kind = Index::Kind;

constexpr size_t kMostCases = 64;
// A smaller modulus is a pattern that repeats, and no array's extent.
constexpr int64_t kLeastPeriod = 32;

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

}  // namespace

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
