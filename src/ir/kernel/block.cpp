#include "ir/kernel/block.h"

#include "ir/core/intervals.h"
#include "ir/ops/named.h"
#include "ir/ops/pad.h"

namespace tilewright {
namespace {

Names tensors_of(const Node& node, bool written) {
  Names names;
  if (const TiledLoop* loop = node.loop()) {
    for (const Node& inner : loop->body.nodes) {
      for (const std::string& name : tensors_of(inner, written)) add_once(names, name);
    }
    return without(names, loop->body.buffer_names());
  }
  // The slice that a pad reads takes long to work out.
  if (const auto* pad = dynamic_cast<const Pad*>(node.op().get()); pad != nullptr && !written)
    return {pad->source().tensor};
  const NestPtr nest = nest_or_null(node.op());
  if (nest && !written) return nest->tensors_read();
  const Names all =
      nest ? mapped(nest->statements(), [](const Statement& own) { return own.target.tensor; })
           : mapped(written ? node.op()->results() : node.op()->operands(), &Slice::tensor);
  for (const std::string& name : all) add_once(names, name);
  return names;
}

std::vector<Slice> slices_of(const Node& node, bool written);

std::vector<Slice> slices_of(const Block& block, bool written) {
  std::vector<Slice> slices;
  for (const Node& node : block.nodes) {
    for (const Slice& slice : slices_of(node, written)) include(slices, slice);
  }
  return slices;
}

std::vector<Slice> slices_of(const Node& node, bool written) {
  const TiledLoop* loop = node.loop();
  if (loop == nullptr) return written ? node.op()->results() : node.op()->operands();
  std::vector<Slice> slices;
  for (const Slice& slice : slices_of(loop->body, written)) {
    if (!contains(loop->body.buffer_names(), slice.tensor))
      slices.push_back(over_all_tiles(slice, *loop));
  }
  return slices;
}

}  // namespace

bool TiledLoop::is_wrapper() const {
  return std::ranges::all_of(iterators, [](const TileIterator& iterator) {
    return iterator.partition.kind == Partition::Kind::Whole;
  });
}

bool TiledLoop::shares(const TileIterator& iterator) const {
  return threads && (is_wavefront() ? iterator.name == iterators.front().name
                                    : iterator.kind == IteratorKind::Parallel);
}

std::vector<OpPtr> ops_in(const Block& block) {
  std::vector<OpPtr> ops;
  for_each_node(block, [&](const Node& node) {
    if (node.op()) ops.push_back(node.op());
  });
  return ops;
}

std::vector<OpPtr> ops_in(const Node& node) {
  return node.op() ? std::vector{node.op()} : ops_in(node.loop()->body);
}

NestPtr nest_or_null(const OpPtr& op) {
  return std::dynamic_pointer_cast<const Nest>(op);
}

std::vector<Statement> statements_in(const Block& block) {
  std::vector<Statement> statements;
  for (const OpPtr& op : ops_in(block)) {
    if (const NestPtr nest = nest_or_null(op)) append(statements, nest->statements());
  }
  return statements;
}

bool answers_to(const OpPtr& op, const std::string& name) {
  const NestPtr nest = nest_or_null(op);
  if (const auto* named = dynamic_cast<const NamedOp*>(op.get()))
    return named->name() == name || named->name().starts_with(name + ".");
  if (!nest) return contains(tensors_written({op}), name);
  return std::ranges::any_of(nest->statements(), [&](const Statement& statement) {
    if (statement.turn != Statement::Turn::Every) return false;
    return statement.name == name ||
           (statement.name.starts_with(name + ".") && !statement.is_initializer());
  });
}

std::string own_name(const Op& op) {
  const auto* named = dynamic_cast<const NamedOp*>(&op);
  return named != nullptr ? named->name() : op.results().front().tensor;
}

Names tensors_read(const Node& node) {
  return tensors_of(node, false);
}

Names tensors_written(const Node& node) {
  return tensors_of(node, true);
}

bool touches(const Node& node, const std::string& tensor) {
  return contains(tensors_read(node), tensor) || contains(tensors_written(node), tensor);
}

std::vector<Slice> slices_read(const Node& node) {
  return slices_of(node, false);
}

std::vector<Slice> slices_written(const Node& node) {
  return slices_of(node, true);
}

std::vector<Slice> slices_read(const Block& block) {
  return slices_of(block, false);
}

Slice over_all_tiles(Slice slice, const TiledLoop& loop) {
  Intervals variables;
  for (const TileIterator& iterator : loop.iterators) {
    const auto& [first, last] = iterator.whole.range;
    const Partition& partition = iterator.partition;
    Index shortest = partition.kind == Partition::Kind::Exact ? partition.size : 1;
    if (partition.kind == Partition::Kind::Whole) shortest = last - first;
    variables[iterator.begin()] = {first, last - shortest + 1};
    variables[iterator.end] = {first + shortest, last + 1};
    variables[iterator.ordinal] = {0, partition.most_tiles(iterator.whole.capacity)};
  }
  for (Range& range : slice.ranges) {
    range = {values_of(range.begin, variables).begin, values_of(range.end, variables).end - 1};
  }
  return slice;
}

bool writes_to(const Block& block, const std::string& tensor) {
  return std::ranges::any_of(
      ops_in(block), [&](const OpPtr& op) { return contains(tensors_written({op}), tensor); });
}

bool has_parallel_loop(const Block& block) {
  bool found = false;
  for_each_node(block, [&](const Node& node) {
    found = found || (node.loop() != nullptr && node.loop()->threads);
  });
  return found;
}

std::vector<Volume> work_of(const OpPtr& op) {
  if (const NestPtr nest = nest_or_null(op)) return nest->work();
  return {mapped(op->iterators(),
                 [&](const std::string& iterator) { return op->span(iterator).range.extent(); })};
}

std::vector<Volume> work_of(const Block& block) {
  std::vector<Volume> work;
  for (const Node& node : block.nodes)
    append(work, node.op() ? work_of(node.op()) : node.loop()->work);
  return work;
}

}  // namespace tilewright
