#include "frontend/text/least_value.h"

#include <ranges>

#include "ir/core/affine.h"
#include "ir/core/intervals.h"

namespace tilewright::text {
namespace {

bool multiplies_iterators(const Index& index, const Names& loops) {
  const auto does = [&](const Index& own) { return multiplies_iterators(own, loops); };
  return std::ranges::any_of(index.terms(), [&](const Index::Term& term) {
    const auto moving = filtered(term.factors, [&](const auto& factor) {
      return moves(Index(Index::Term{1, {factor}}), loops);
    });
    return moving.size() > 1 ||
           (!moving.empty() && std::ranges::any_of(moving.front()->operands, does));
  });
}

// Moves the terms around a minimum or a maximum into it, so that the likes of t + min(2, n - t)
// cancel. Each move doubles those terms, so there are just `moves_left`.
Index with_extrema_outside(const Index& index, const Names& loops, int moves_left = 3) {
  using Kind = Index::Kind;
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product = term.coefficient;
    for (const auto& factor : term.factors) {
      const Index own(Index::Term{1, {factor}});
      if (factor->operands.empty() || !moves(own, loops)) {
        product = product * own;
        continue;
      }
      const auto joined = [&](Kind kind, const std::function<Index(const Index&)>& around,
                              int left) {
        return Index::apply(kind, with_extrema_outside(around(factor->operands[0]), loops, left),
                            with_extrema_outside(around(factor->operands[1]), loops, left));
      };
      const Index rest = index - Index(term);
      if ((factor->kind == Kind::Min || factor->kind == Kind::Max) && moves(rest, loops) &&
          moves_left > 0) {
        Index::Term others = term;
        others.factors.erase(std::ranges::find(others.factors, factor));
        const Index scale = others.factors.empty() ? Index(term.coefficient) : Index(others);
        const bool is_minimum = (factor->kind == Kind::Min) == (term.coefficient > 0);
        return joined(
            is_minimum ? Kind::Min : Kind::Max,
            [&](const Index& operand) { return scale * operand + rest; }, moves_left - 1);
      }
      product = product * joined(factor->kind, std::identity(), moves_left);
    }
    sum = sum + product;
  }
  return sum;
}

// Takes each loop, from the inside, at its worst iteration within the bounds that outer ones set.
Index least_in_nest(Index least, const Loops& loops) {
  const Names names = mapped(loops, &Loop::name);
  Names inner;
  for (const Loop& loop : std::views::reverse(loops)) {
    Index first = 0;
    Index last = loop.extent - 1;
    for (const Index& margin : loop.margins) {
      if (moves(margin, inner)) continue;
      if (margin.step(loop.name) == 1) first = max(first, loop.variable() - margin);
      if (margin.step(loop.name) == -1) last = min(last, max(margin + loop.variable(), 0));
    }
    least = values_of(with_extrema_outside(least, names), {{loop.name, {first, last + 1}}}).begin;
    inner.push_back(loop.name);
  }
  return least;
}

}  // namespace

bool is_box(const Loops& loops) {
  return std::ranges::all_of(loops, [](const Loop& own) { return own.margins.empty(); });
}

Index least_value(const Index& index, const Loops& loops) {
  const Names names = mapped(loops, &Loop::name);
  Intervals box;
  for (const Loop& loop : loops) box[loop.name] = {0, loop.extent};
  // Multiplied out, such a product would have factors whose signs are not known.
  if (multiplies_iterators(index, names)) return values_of(index, box).begin;
  const Index in_box = values_of(with_extrema_outside(index, names), box).begin;
  return is_box(loops) ? in_box : max(in_box, least_in_nest(index, loops));
}

}  // namespace tilewright::text
