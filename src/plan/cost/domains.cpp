#include "plan/cost/domains.h"

namespace tilewright::plan {
namespace {

// Adds what the bounds of inner loops ask of outer ones, as `i < k < j` does of `j`.
std::vector<Index> with_implied(std::vector<Index> margins, const Names& loops) {
  constexpr size_t kMost = 48;
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    const auto with_step = [&](int64_t step) {
      return filtered(margins, [&](const Index& own) { return own.step(*loop) == step; });
    };
    const std::vector<Index> uppers = with_step(-1);
    for (const Index& lower : with_step(1)) {
      for (const Index& upper : uppers) {
        if (margins.size() < kMost && moves(lower + upper, {loops.begin(), loop.base() - 1}))
          add_once(margins, lower + upper);
      }
    }
  }
  return margins;
}

}  // namespace

Interval evaluate(const Range& range, const Bindings& values) {
  return {evaluate(range.begin, values), evaluate(range.end, values)};
}

Interval hull(const Interval& first, const Interval& second) {
  if (first.begin.is_zero() && first.end.is_zero()) return second;
  const Amounts lacks_first = at_least(first.begin, first.end);
  const Amounts lacks_second = at_least(second.begin, second.end);
  const auto end_of = [&](const Amounts& one, const Amounts& other, const Amounts& both) {
    return blend(lacks_first, other, blend(lacks_second, one, both));
  };
  return {end_of(first.begin, second.begin, min(first.begin, second.begin)),
          end_of(first.end, second.end, max(first.end, second.end))};
}

Domain::Domain(const Statement& statement) : loops_(statement.loops) {
  statement.domain.intersect(statement.part).foreach_basic_set([&](const isl::basic_set& piece) {
    pieces_.push_back(with_implied(margins_of(piece).value_or(std::vector<Index>{}), loops_));
  });
}

Interval Domain::along(const std::string& loop, const Interval& range, const Bindings& values,
                       const Places& placed) const {
  const auto is_unknown = [&](const std::string& name) {
    return contains(loops_, name) ? !placed.contains(name) : !values.contains(name);
  };
  Interval all;
  Amounts sum;
  for (const std::vector<Index>& margins : pieces_) {
    Interval own = range;
    for (const Index& margin : margins) {
      const int64_t step = margin.uses(loop) ? margin.step(loop).constant().value_or(0) : 0;
      if (step == 0) continue;
      Index rest = margin - Index::variable(loop) * step;
      if (std::ranges::any_of(rest.variables(), is_unknown)) continue;
      Amounts most;
      for (const auto& [outer, place] : placed) {
        const int64_t weight = rest.uses(outer) ? rest.step(outer).constant().value_or(0) : 0;
        if (weight == 0) continue;
        most += (weight > 0 ? place.end - 1 : place.begin) * static_cast<double>(weight);
        rest = rest - Index::variable(outer) * weight;
      }
      const Amounts bound = (most + evaluate(rest, values)) / static_cast<double>(-step);
      if (step > 0) {
        own.begin = max(own.begin, bound);
      } else {
        own.end = min(own.end, bound + 1);
      }
    }
    all = hull(all, own);
    sum += own.extent();
  }
  return {all.begin, all.begin + min(all.extent(), sum)};
}

}  // namespace tilewright::plan
