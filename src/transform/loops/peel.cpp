#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

Range substituted(const Range& range, const IndexValues& values) {
  return {range.begin.substitute(values), range.end.substitute(values)};
}

OpPtr substituted(const OpPtr& op, const IndexValues& values) {
  const NestPtr nest = nest_or_null(op);
  Box box;
  for (const std::string& iterator : nest ? keys_of(nest->parts().box) : op->iterators()) {
    box[iterator] = {substituted(op->span(iterator).range, values), op->span(iterator).capacity};
  }
  if (nest) return nest->restricted(box);
  const Tile tile = granted(op->tile(box));
  if (tile.ops.size() != 1) refuse(Reason::Form, "a loop cannot be peeled around {}", op->text());
  return tile.ops.front();
}

// Gives a copy of a body ops and loops of its own, with `values` in their bounds.
void renew(Kernel& kernel, Block& body, const IndexValues& values) {
  for_each_node(body, [&](Node& node) {
    TiledLoop* loop = node.loop();
    if (loop == nullptr) {
      node.content = substituted(node.op(), values);
      return;
    }
    loop->id = ++kernel.loop_count;
    for (TileIterator& iterator : loop->iterators)
      iterator.whole.range = substituted(iterator.whole.range, values);
  });
}

}  // namespace

std::optional<int> peel(Kernel& kernel, int loop, const std::string& iterator) {
  const Site site = find_loop(kernel, loop);
  TiledLoop& full = site.loop();
  const Names names = mapped(full.iterators, &TileIterator::name);
  const size_t axis = position_of(names, iterator);
  if (axis == names.size())
    refuse(Reason::Form, "'{}' is no iterator of this loop, which has {}", iterator, joined(names));
  TileIterator& cut = full.iterators[axis];
  if (cut.partition.kind == Partition::Kind::Exact) return std::nullopt;
  if (cut.partition.kind != Partition::Kind::Fixed)
    refuse(Reason::Form, "only tiles of a fixed size leave a remainder to peel");
  if (axis > 0 && cut.kind != IteratorKind::Parallel && !full.backward_dependence.empty()) {
    refuse(Reason::Dependence, "peeling '{}' would change the result: {}", iterator,
           full.backward_dependence);
  }
  for (const Statement& statement : statements_in(full.body)) {
    if (expr::uses(statement.value, cut.ordinal))
      refuse(Reason::Form, "an operand is packed for this loop's tiles; apply peel before promote");
  }

  const Index size = cut.partition.size;
  const Index point =
      cut.whole.range.begin + floor_div(max(cut.whole.range.extent(), 0), size) * size;
  Node rest = site.node();
  const int rest_id = rest.loop()->id = ++kernel.loop_count;
  rest.loop()->iterators[axis].whole.range.begin = point;
  renew(kernel, rest.loop()->body, {});
  cut.whole.range.end = point;
  if (size.constant()) {
    cut.partition.kind = Partition::Kind::Exact;
    cut.tile.range.end = cut.tile.range.begin + size;
    renew(kernel, full.body, {{cut.end, cut.tile.range.end}});
  }
  insert_nodes(site.block(), site.levels.back().index + 1, {rest});
  return rest_id;
}

}  // namespace tilewright::transform
