#include "ir/analysis/facts.h"
#include "ir/core/affine.h"
#include "ir/core/intervals.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// The values of `loop` at which `access` may lie in `written`.
std::optional<Range> values_in(const Access& access, const Slice& written,
                               const Statement& statement, const std::string& loop) {
  for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
    const Index step = access.subscripts[dimension].step(loop);
    const Index rest = access.subscripts[dimension] - Index::variable(loop) * step;
    if (without(statement.loops, rest.variables()) != statement.loops) continue;
    const auto& [begin, end] = written.ranges[dimension];
    if (step == 1) return Range{begin - rest, end - rest};
    if (step == -1) return Range{rest - end + 1, rest - begin + 1};
  }
  return std::nullopt;
}

// The values of `loop` that every point of the tile takes, and that read nothing which the tile
// writes. Nothing where those are all, or none.
std::optional<Range> far_range(const Nest& nest, const Statement& statement,
                               const std::string& loop) {
  const Index value = Index::variable(loop);
  const isl::set instances = nest.instances(statement).intersect(nest.box_facts());
  Intervals others;
  for (const std::string& other : without(statement.loops, {loop}))
    others[other] = nest.span(statement, other).range;
  const Range own = bounds_of(value, statement.domain.intersect(statement.part), {loop});
  Range far{values_of(own.begin, others).end - 1, values_of(own.end, others).begin};

  for (const Access& access : expr::loads(statement.value)) {
    const auto written = slice_of(nest.results(), access.tensor);
    const auto tied = written ? values_in(access, *written, statement, loop) : std::nullopt;
    const isl::set left = instances.intersect(inside(value, far));
    if (!tied || left.is_disjoint(inside(value, *tied))) continue;
    if (left.is_disjoint(less(value, tied->begin))) {
      far.begin = max(far.begin, tied->end);
    } else {
      far.end = min(far.end, tied->begin);
    }
  }
  const isl::set is_far = inside(value, far);
  if (instances.is_disjoint(is_far) || instances.is_subset(is_far)) return std::nullopt;
  return far;
}

// Names the bounds, so that isl need not take each minimum and maximum in them case by case.
TileIterator bounds_named(NameTable& names, const std::string& loop, const Span& whole) {
  const std::string first = names.fresh(loop + "_far");
  TileIterator iterator{.name = first,
                        .whole = whole,
                        .partition = {Partition::Kind::Whole},
                        .ordinal = names.fresh(first + "_tile"),
                        .end = names.fresh(first + "_end"),
                        .limits = whole.range,
                        .runs_if_empty = true};
  iterator.tile = {{Index::variable(first), Index::variable(iterator.end)}, whole.capacity};
  return iterator;
}

}  // namespace

// The pieces keep the statement's place in its loops, so no order changes.
void separate(Kernel& kernel, const OpPtr& op, const std::string& loop) {
  const Nest& nest = as_nest(op);
  if (nest.registers().is_set())
    refuse(Reason::Form, "separate must come before unroll and vectorize");
  if (nest.parts().box.empty()) refuse(Reason::Form, "separate works on a tile; tile the op first");
  const Facts facts(kernel, find_op(kernel, op).enclosing);
  const Index value = Index::variable(loop);

  TiledLoop wrapper{.id = ++kernel.loop_count, .work = nest.work()};
  Nest::Parts parts = nest.parts();
  parts.statements.clear();
  for (const Statement& statement : nest.statements()) {
    const auto found =
        contains(statement.ignored_loops(), loop) ? far_range(nest, statement, loop) : std::nullopt;
    if (!found) {
      parts.statements.push_back(statement);
      continue;
    }
    const Range far = facts.simplified(*found);
    const Range clamped{far.begin, max(far.begin, far.end)};
    auto named = std::ranges::find(wrapper.iterators, clamped, &TileIterator::limits);
    if (named == wrapper.iterators.end()) {
      named = wrapper.iterators.insert(
          named, bounds_named(kernel.names, loop, {clamped, nest.span(statement, loop).capacity}));
    }
    const Range& bounds = named->tile.range;

    Statement inner = with_box_in_part(nest.parts(), statement);
    inner.part = inner.part.intersect(inside(value, bounds)).intersect(inside(value, far));
    Statement before = statement;
    before.part = before.part.intersect(less(value, bounds.begin));
    Statement after = statement;
    after.part = after.part.intersect(at_most(bounds.end, value));
    const isl::set instances = nest.instances(statement).intersect(nest.box_facts());
    std::vector<Statement> pieces = {inner};
    if (!instances.is_disjoint(less(value, clamped.begin))) pieces.insert(pieces.begin(), before);
    if (!instances.is_disjoint(at_most(clamped.end, value))) pieces.push_back(after);
    for (Statement& piece : pieces) {
      piece.part = piece.part.intersect(at_most(bounds.begin, bounds.end));
      piece.declared_ranges.erase(loop);
      if (&piece != pieces.data())
        piece.name = name_statement(kernel.names, statement.target.tensor);
    }
    append(parts.statements, pieces);
  }
  if (wrapper.iterators.empty())
    refuse(Reason::Form, "no statement has a part of '{}' to separate", loop);
  wrapper.body.nodes.push_back({Nest::make(parts)});
  replace_op(kernel, op, std::vector<Node>{{wrapper}});
}

}  // namespace tilewright::transform
