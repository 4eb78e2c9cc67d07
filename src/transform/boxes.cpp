#include "transform/boxes.h"

#include "ir/analysis/verifier.h"
#include "support/error.h"
#include "transform/legality.h"

namespace tilewright::transform {
namespace {

using Kind = Partition::Kind;

// Up to here a tile's size is its capacity, so that register tiles have constant shapes.
constexpr int64_t kLargestConstantCapacity = 256;

// The same cuts as an Exact partition, where all tiles are known to have one size.
Partition sharpened(Partition partition, const Index& extent) {
  if (partition.is_unit()) return {Kind::Exact};
  const int64_t length = extent.constant().value_or(0);
  const bool is_regular = partition.kind == Kind::Fixed || partition.kind == Kind::Even ||
                          partition.kind == Kind::Counted;
  const int64_t count = is_regular ? partition.most_tiles(length).constant().value_or(0) : 0;
  if (length <= 0 || count <= 0 || length % count != 0) return partition;
  const int64_t size = length / count;
  const bool is_equal =
      partition.kind == Kind::Fixed ? partition.size == size : size % partition.divisor == 0;
  return is_equal || count == 1 ? Partition{Kind::Exact, size} : partition;
}

TileIterator make_iterator(NameTable& names, const Op& op, const Axis& axis, size_t depth) {
  const bool ends_in_digit = axis.iterator.back() >= '0' && axis.iterator.back() <= '9';
  const std::string first =
      names.fresh(fmt::format("{}{}{}", axis.iterator, ends_in_digit ? "_" : "", depth));
  TileIterator iterator{axis.iterator,
                        op.kind(axis.iterator),
                        axis.whole,
                        sharpened(axis.partition, axis.whole.range.extent()),
                        names.fresh(first + "_tile"),
                        names.fresh(first + "_end")};
  iterator.limits = op.span(axis.iterator).range;
  const bool is_exact = iterator.partition.kind == Kind::Exact;
  const Index begin = Index::variable(first);
  const Index largest = iterator.partition.largest_tile(axis.whole.capacity);
  const bool keeps_shape =
      is_exact || (largest.constant().value_or(INT64_MAX) <= kLargestConstantCapacity &&
                   !axis.whole.capacity.constant());
  iterator.tile = {
      {begin, is_exact ? begin + iterator.partition.size : Index::variable(iterator.end)},
      keeps_shape ? largest : min(largest, axis.whole.capacity)};
  return iterator;
}

isl::set written_elements(const Nest& nest, const std::string& tensor) {
  isl::set elements = poly::never();
  for (const Statement& statement : nest.statements()) {
    if (statement.target.tensor != tensor) continue;
    isl::set own = nest.instances(statement);
    for (size_t dimension = 0; dimension < statement.target.subscripts.size(); ++dimension) {
      own = own.intersect(equal(Index::variable(fmt::format("#{}", dimension)),
                                statement.target.subscripts[dimension]));
    }
    elements = elements.unite(poly::exists(own, statement.loops));
  }
  return elements;
}

void add_yields(TiledLoop& loop, const Tile& tile) {
  std::vector<Slice> written;
  for (const OpPtr& part : tile.ops) {
    for (const Slice& slice : part->results()) include(written, slice);
  }
  for (const Slice& value : tile.values) {
    const size_t result = std::min(loop.yields.size(), loop.outputs.size() - 1);
    Yield yield{value, slice_of(written, loop.outputs[result]).value_or(Slice{value.tensor})};
    const NestPtr nest = tile.ops.size() == 1 ? nest_or_null(tile.ops.front()) : nullptr;
    if (nest && std::ranges::any_of(loop.iterators, [&](const TileIterator& iterator) {
          return iterator.kind != IteratorKind::Reduction && !separates(iterator, yield.into);
        })) {
      yield.elements = written_elements(*nest, yield.into.tensor);
    }
    loop.yields.push_back(yield);
  }
}

}  // namespace

TiledLoop make_loop(Kernel& kernel, const OpPtr& op, const std::vector<Axis>& axes, size_t depth,
                    Box box) {
  const Names cut = mapped(axes, &Axis::iterator);
  TiledLoop loop{.id = ++kernel.loop_count,
                 .outputs = tensors_written({op}),
                 .carried_dependence = crossing_dependence(op, cut),
                 .backward_dependence = backward_dependence(op, cut)};
  Box covered = box;
  for (const Axis& axis : axes) {
    loop.iterators.push_back(make_iterator(kernel.names, *op, axis, depth));
    box[axis.iterator] = loop.iterators.back().tile;
    covered[axis.iterator] = axis.whole;
  }
  for (const OpPtr& part : granted(op->tile(covered)).ops) append(loop.work, work_of(part));
  const Tile tile = granted(op->tile(box));
  for (const OpPtr& part : tile.ops) loop.body.nodes.push_back({part});
  if (const NestPtr nest = nest_or_null(op); nest && !nest->is_rectangular())
    loop.occupied = nest_or_null(tile.ops.front())->has_instances();
  add_yields(loop, tile);
  verify(kernel, loop);
  return loop;
}

Restriction restrict_to(Kernel& kernel, const std::vector<TiledLoop*>& enclosing, const OpPtr& op,
                        const Intervals& ranges) {
  const Facts facts(kernel, enclosing);
  Box all;
  Box direct;
  std::vector<Axis> named;
  bool is_empty = false;
  for (const std::string& iterator : op->iterators()) {
    if (!ranges.contains(iterator)) continue;
    const Span whole = op->span(iterator);
    const Range range = facts.simplified(intersection(ranges.at(iterator), whole.range));
    if (range == whole.range) continue;
    Index capacity = facts.capacity(range, whole.capacity);
    if (whole.capacity.constant() || capacity.constant().value_or(0) > kLargestConstantCapacity)
      capacity = min(capacity, whole.capacity);
    all[iterator] = {range, capacity};
    is_empty = is_empty || facts.at_most(range.end, range.begin);
    if (is_linear(range.begin) && is_linear(range.end) &&
        facts.at_most(range.begin + 1, range.end)) {
      direct[iterator] = all[iterator];
    } else {
      named.push_back({iterator, all[iterator], {Kind::Whole}});
    }
  }
  const Tile tile = granted(op->tile(all));
  if (is_empty) return {{}, tile.values};
  if (!named.empty())
    return {{{make_loop(kernel, op, named, enclosing.size(), direct)}}, tile.values};
  return {mapped(tile.ops, [](const OpPtr& part) { return Node{part}; }), tile.values};
}

Buffer buffer_for(const Slice& slice, const std::vector<Range>& whole, const Facts& facts) {
  std::vector<Tensor::Dimension> part;
  for (const Range& range : slice.ranges) {
    const Range& limits = whole[part.size()];
    const Range held = facts.simplified(intersection(range, limits));
    const Index most = facts.simplified(max(limits.extent(), 0));
    part.push_back({held.begin, min(facts.capacity(held, most), most)});
  }
  return {slice.tensor, part};
}

std::optional<std::vector<Range>> swept(std::vector<Range> ranges,
                                        const std::vector<TiledLoop*>& loops) {
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    for (const TileIterator& iterator : (*loop)->iterators) {
      const auto moving = std::ranges::find_if(
          ranges, [&](const Range& range) { return separates(iterator, {"", {range}}); });
      if (moving == ranges.end() || moving->begin.uses(iterator.ordinal)) return std::nullopt;
      const Index shift = moving->begin - iterator.tile.range.begin;
      *moving = {iterator.whole.range.begin + shift, iterator.whole.range.end + shift};
    }
  }
  return ranges;
}

void move_reductions_inside(Kernel& kernel, TiledLoop& loop, const std::string& purpose) {
  const auto of_kind = [&](IteratorKind kind) {
    return filtered(loop.iterators,
                    [&](const TileIterator& iterator) { return iterator.kind == kind; });
  };
  const std::vector<TileIterator> parallel = of_kind(IteratorKind::Parallel);
  if (parallel.size() == loop.iterators.size()) return;
  TiledLoop inner = loop;
  inner.iterators = of_kind(IteratorKind::Reduction);
  if (parallel.empty() || parallel.size() + inner.iterators.size() != loop.iterators.size()) {
    refuse(Reason::Dependence, "{}, but these tiles build on each other: {}", purpose,
           loop.carried_dependence);
  }
  inner.id = ++kernel.loop_count;
  inner.threads.reset();
  loop.iterators = parallel;
  loop.carried_dependence = loop.backward_dependence = "";
  loop.body = {{}, {{inner}}};
}

}  // namespace tilewright::transform
