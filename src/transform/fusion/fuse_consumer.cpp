#include <span>

#include "ir/ops/pack.h"
#include "support/error.h"
#include "transform/boxes.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// For each parallel iterator that alone picks a dimension of a yielded operand, the yield's range.
Intervals iterations_over(const Op& consumer, const std::vector<Slice>& yielded) {
  Box probe;
  for (const std::string& iterator : consumer.iterators()) {
    if (consumer.kind(iterator) != IteratorKind::Parallel) continue;
    probe[iterator] =
        Range{Index::variable("#" + iterator), Index::variable("#" + iterator + "_end")};
  }
  Intervals iterations;
  for (const OpPtr& part : granted(consumer.tile(probe)).ops) {
    for (const Slice& read : part->operands()) {
      const auto yield = slice_of(yielded, read.tensor);
      for (const auto& [iterator, span] : probe) {
        const size_t dimension = position_of(read.ranges, span.range);
        if (yield && dimension < read.ranges.size())
          iterations[iterator] = yield->ranges[dimension];
      }
    }
  }
  return iterations;
}

// Those of a pack or an unpack whose blocks start in a tile of its whole source. Nothing for
// another op.
std::optional<Intervals> blocks_in(const Op& consumer, const std::vector<Range>& tile) {
  const auto* pack = dynamic_cast<const Pack*>(&consumer);
  const auto* unpack = dynamic_cast<const Unpack*>(&consumer);
  if (pack == nullptr && unpack == nullptr) return std::nullopt;
  const Blocks& blocks = pack != nullptr ? pack->blocks() : unpack->blocks();
  if (dynamic_cast<const Movement&>(consumer).source().axes.size() != tile.size())
    return std::nullopt;
  const Names iterators = consumer.iterators();
  Intervals iterations;
  for (size_t plain = 0; plain < blocks.order.size(); ++plain) {
    const Index size = blocks.size_of(plain);
    const Range& own = tile[pack != nullptr ? plain : blocks.outer(plain)];
    iterations[iterators[pack != nullptr ? blocks.outer(plain) : plain]] =
        pack != nullptr ? Range{ceil_div(own.begin, size), ceil_div(own.end, size)}
                        : Range{own.begin * size, own.end * size};
  }
  return iterations;
}

void require_within(const std::vector<Node>& tile, const std::vector<Slice>& yielded,
                    const Facts& facts) {
  for (const Slice& read : slices_read(Block{{}, tile})) {
    const auto yield = slice_of(yielded, read.tensor);
    for (size_t dimension = 0; yield && dimension < read.ranges.size(); ++dimension) {
      if (!facts.at_most(yield->ranges[dimension].begin, read.ranges[dimension].begin) ||
          !facts.at_most(read.ranges[dimension].end, yield->ranges[dimension].end)) {
        refuse(
            Reason::Form,
            "the consumer would read {}, but a tile gives only {}; tile the consumer, and fuse the "
            "producer into that",
            read.text(), yield->text());
      }
    }
  }
}

// The consumer moves ahead of `node`, apart from the loops that it joins.
void require_can_pass(const Node& node, const OpPtr& consumer, const std::vector<int>& loops,
                      const Names& yielded) {
  const TiledLoop* loop = node.loop();
  const bool is_joined = loop != nullptr && contains(loops, loop->id);
  bool holds_joined = false;
  if (loop != nullptr && !is_joined) {
    for_each_node(loop->body, [&](const Node& inner) {
      holds_joined = holds_joined || (inner.loop() != nullptr && contains(loops, inner.loop()->id));
    });
  }
  const Names operands = tensors_read({consumer});
  const Names written = tensors_written(node);
  const Names hidden = is_joined || holds_joined ? loop->body.buffer_names() : Names{};
  for (const std::string& operand : operands) {
    const bool is_changed =
        !holds_joined && contains(written, operand) && !(is_joined && contains(yielded, operand));
    if (is_changed || contains(hidden, operand))
      refuse(Reason::Dependence, "the consumer cannot run earlier, since '{}' is written meanwhile",
             operand);
  }
  for (const std::string& result : tensors_written({consumer})) {
    if (touches(node, result) || contains(tensors_copied(node, &Origin::copied_reads), result))
      refuse(Reason::Dependence, "the consumer cannot run earlier, since '{}' is used meanwhile",
             result);
  }
  if (!holds_joined) return;
  bool has_started = false;
  for (const Node& inner : loop->body.nodes) {
    // What fills a tile before its first loop, as an initializer does, has run by then.
    has_started = has_started || (inner.loop() != nullptr && !inner.loop()->is_wrapper());
    if (has_started) require_can_pass(inner, consumer, loops, yielded);
  }
}

std::vector<Slice> yielded_of(const TiledLoop& loop, const Names& operands) {
  std::vector<Slice> yielded;
  for (const Node& node : loop.body.nodes) {
    for (const Slice& slice : slices_written(node)) {
      if (contains(operands, slice.tensor)) include(yielded, slice);
    }
  }
  if (yielded.empty())
    refuse(Reason::Form,
           "this op reads nothing that the loop writes, and nothing in the loop reads it");
  return yielded;
}

}  // namespace

void fuse_consumer(Kernel& kernel, const OpPtr& consumer, const std::vector<int>& loops) {
  const size_t level = find_op(kernel, consumer).enclosing.size();
  const Names iterators = consumer->iterators();
  const Names operands = tensors_read({consumer});
  std::vector<std::vector<Range>> covered;
  std::vector<std::vector<Node>> tiles;
  Names shared;
  bool is_blocked = false;  // Then the tiles cover the consumer if they cover its source.
  for (const int id : loops) {
    const Site site = find_loop(kernel, id);
    move_reductions_inside(kernel, site.loop(), "a consumer needs finished tiles");
    const std::vector<Slice> yielded = yielded_of(site.loop(), operands);
    const auto blocks = blocks_in(*consumer, yielded.front().ranges);
    is_blocked = blocks.has_value();
    for (TiledLoop* loop : is_blocked ? site.loops_from(level) : std::vector<TiledLoop*>{}) {
      for (TileIterator& iterator : loop->iterators) iterator.is_aligned = true;
    }
    const Intervals iterations = blocks ? *blocks : iterations_over(*consumer, yielded);
    tiles.push_back(restrict_to(kernel, site.loops_from(0), consumer, iterations).nodes);
    require_within(tiles.back(), yielded, Facts(kernel, site.loops_from(0)));
    const auto range_of = [&](const std::string& iterator) {
      return iterations.contains(iterator) ? iterations.at(iterator)
                                           : consumer->span(iterator).range;
    };
    const auto box = swept(is_blocked ? yielded.front().ranges : mapped(iterators, range_of),
                           site.loops_from(level));
    if (box) covered.push_back(*box);
    for (const Slice& slice : yielded) {
      if (!swept(slice.ranges, site.loops_from(level)))
        refuse(Reason::Dependence, "a consumer needs finished tiles, but several tiles write {}",
               slice.text());
      add_once(shared, slice.tensor);
    }
  }
  const auto whole = is_blocked ? kernel.tensors.at(operands.front()).ranges()
                                : mapped(iterators, [&](const std::string& iterator) {
                                    return consumer->span(iterator).range;
                                  });
  if (covered.size() != loops.size() || !fill_exactly(covered, whole)) {
    refuse(Reason::Form,
           "these tiles do not cover the consumer exactly once; tile the consumer, and fuse the "
           "producer into that");
  }
  const Site home = find_op(kernel, consumer);
  const size_t first = find_loop(kernel, loops.front()).levels[level].index;
  for (const Node& node :
       std::span(home.block().nodes).subspan(first, home.levels.back().index - first)) {
    require_can_pass(node, consumer, loops, shared);
  }
  const Names handles = home.node().handles;
  replace_op(kernel, consumer, std::vector<Node>{});
  for (size_t member = 0; member < loops.size(); ++member) {
    Block added{{}, tiles[member]};
    for_each_node(added, [&](Node& node) { node.handles = node.op() ? handles : Names{}; });
    append(find_loop(kernel, loops[member]).loop().body.nodes, added.nodes);
  }
}

}  // namespace tilewright::transform
