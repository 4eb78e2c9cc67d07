#include "codegen/loops/convex_loops.h"

#include <ranges>

#include "codegen/loops/steered_loops.h"
#include "codegen/vector/body_loop.h"
#include "codegen/vector/vector_loop.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

// Takes the margins that bound `loop`. Gives nothing where one has a step other than 1 or -1.
std::optional<Range> take_range(std::vector<Index>& margins, const std::string& loop,
                                const Range& span, bool keeps_span) {
  std::optional<Index> begin;
  std::optional<Index> end;
  if (keeps_span) {
    begin = span.begin;
    end = span.end;
  }
  for (const Index& margin : margins) {
    const Index step = margin.step(loop);
    const Index rest = margin - Index::variable(loop) * step;
    if (step == 1) {
      begin = max(begin.value_or(0 - rest), 0 - rest);
    } else if (step == -1) {
      end = min(end.value_or(rest + 1), rest + 1);
    } else if (step != 0) {
      return std::nullopt;
    }
  }
  std::erase_if(margins, [&](const Index& margin) { return margin.uses(loop); });
  return Range{begin.value_or(span.begin), end.value_or(span.end)};
}

c::Stmt innermost_loop(Unit& unit, const Nest& nest, const Scalars& scalars,
                       const std::string& loop, const Range& range) {
  const Statement& statement = nest.statements().front();
  if (const auto count = Count::of(statement);
      count && loop == statement.loops.back() && range == statement.range(loop))
    return count_in_bin(scalars, statement, *count);
  if (nest.registers().is_innermost() && loop == nest.registers().vectorized)
    return vector_loop(unit, nest, {{&statement, scalars}}, scalars.index(range.begin),
                       scalars.index(range.end));
  return scalars.loop(loop, range, {scalars.assignment(statement)});
}

}  // namespace

std::optional<c::Body> convex_loops(Unit& unit, const Nest& nest, const isl::set& known) {
  if (nest.statements().size() != 1 || !nest.has_affine_box()) return std::nullopt;
  const Statement& statement = nest.statements().front();
  auto margins = margins_of(nest.instances(statement).gist(known));
  if (!margins || statement.runs_once) return std::nullopt;

  // A loop of one iteration is its value.
  Scalars scalars{unit.kernel()};
  Names loops;
  for (const std::string& loop : statement.loops) {
    const Range span = nest.span(statement, loop).range;
    if (span.extent() != 1) {
      loops.push_back(loop);
      continue;
    }
    scalars.bindings[loop] = scalars.index(span.begin);
    for (Index& margin : *margins) margin = margin.substitute({{loop, span.begin}});
  }

  std::map<std::string, Range> ranges;
  for (const std::string& loop : std::views::reverse(loops)) {
    // An outer loop need not run where the inner ones are empty.
    const bool keeps_span = loop != loops.back() && !nest.parts().box.contains(loop);
    const auto range = take_range(*margins, loop, nest.span(statement, loop).range, keeps_span);
    if (!range) return std::nullopt;
    ranges[loop] = *range;
    scalars.bindings[loop] = c::variable(loop);
  }
  if (loops.empty()) return std::nullopt;

  const Range& inner = ranges.at(loops.back());
  c::Body body = {innermost_loop(unit, nest, scalars, loops.back(), inner)};
  size_t outer = loops.size() - 1;
  if (nest.registers().is_outer && loops.back() == nest.registers().vectorized) {
    // As many of the joined loops as still run on.
    size_t first = outer;
    while (first > 0 && contains(nest.registers().joined, loops[first - 1])) --first;
    for (; first < loops.size(); ++first) {
      const auto own = mapped(std::span(loops).subspan(first), [&](const std::string& loop) {
        return std::pair(loop, ranges.at(loop));
      });
      const auto vectors =
          body_loop(unit, nest, nest.statements(), own, scalars,
                    [&](const Scalars& inner) { return c::Body{inner.assignment(statement)}; });
      if (!vectors) continue;
      body = {*vectors};
      outer = first;
      break;
    }
  }
  while (outer-- > 0) body = {scalars.loop(loops[outer], ranges.at(loops[outer]), body)};
  Expr test;
  for (const Index& margin : *margins) {
    if (margin.constant().value_or(-1) < 0) test = conjunction(test, test_of(margin));
  }
  return test ? c::Body{c::if_then(scalars.value(test), body)} : body;
}

}  // namespace tilewright::codegen
