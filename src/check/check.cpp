#include "check/check.h"

#include "check/coverage.h"
#include "check/order.h"
#include "ir/analysis/inspections.h"
#include "ir/lanes/recurrences.h"

namespace tilewright::check {
namespace {

// What one run of a node does, in terms of the sizes and of the tiles around it.
struct Summary {
  Touches touches;
  Runs runs;
};

// Works from the inside out, so that each question to isl is about one level of tiles.
class Walk {
 public:
  Walk(const Kernel& source, const Kernel& tiled)
      : source_(source, tiled.twins),
        tiled_(tiled),
        place_(tiled),
        reader_(source_, tiled, place_) {}

  void confirm() {
    const Summary all = block(tiled_.body);
    require_complete(source_, tiled_, all.touches, all.runs, place_);
  }

 private:
  // A whole body hands the values of its sums, scans and searches from lane to lane.
  std::vector<Touches> in_lanes(const Nest& nest, std::vector<Touches> all) const {
    if (!nest.registers().is_outer) return all;
    const std::string& loop = nest.registers().vectorized;
    const std::vector<Statement> body = filtered(
        nest.statements(), [&](const Statement& own) { return contains(own.loops, loop); });
    const std::vector<std::vector<Access>> kept = handed_on(body, loop);
    const Names names = mapped(nest.statements(), &Statement::name);
    for (size_t own = 0; own < body.size(); ++own) {
      if (kept[own].empty()) continue;
      std::vector<Access> skipped = kept[own];
      // Where they pass through a copy, its own accesses show all that may cross the lanes.
      const Origin& origin = body[own].origin;
      const Names copied = mapped(origin.copied_writes, &Access::tensor);
      if (contains(kept[own], body[own].target)) append(skipped, origin.copied_writes);
      if (contains(mapped(kept[own], &Access::tensor), body[own].target.tensor)) {
        append(skipped, filtered(origin.copied_reads, [&](const Access& read) {
                 return contains(copied, read.tensor);
               }));
      }
      all[position_of(names, body[own].name)] = reader_.touches(nest, body[own], skipped);
    }
    return all;
  }

  Summary op(const OpPtr& op) {
    Summary summary{.runs = reader_.runs(op)};
    const NestPtr nest = nest_or_null(op);
    if (!nest) return {reader_.touches(*op), summary.runs};
    if (const auto lost = why_not_kept(tiled_, *nest))
      throw Failure(*lost, nest->statements().front().location);
    const std::vector<Touches> statements = mapped(
        nest->statements(), [&](const Statement& own) { return reader_.touches(*nest, own); });
    require_order_in_nest(*nest, statements, in_lanes(*nest, statements), place_);
    for (size_t index = 0; index < statements.size(); ++index) {
      for (Touch touch : statements[index]) {
        touch.points = place_.hidden(touch.points, nest->statements()[index].loops);
        include(summary.touches, touch);
      }
    }
    return summary;
  }

  Summary loop(const TiledLoop& loop) {
    std::vector<TileIterator> iterators = loop.iterators;
    std::ranges::stable_partition(iterators,
                                  [&](const TileIterator& own) { return loop.shares(own); });
    for (const TileIterator& iterator : iterators) place_.enter(iterator);
    Summary summary = block(loop.body);
    if (loop.occupied) {
      for (auto& [step, instances] : summary.runs) instances = meet(instances, *loop.occupied);
    }
    for (size_t level = iterators.size(); level-- > 0;) {
      const TileIterator& iterator = iterators[level];
      const bool is_wavefront = loop.threads && loop.is_wavefront();
      const isl::set tile = place_.leave();
      for (Touch& touch : summary.touches) touch.points = meet(touch.points, tile);
      if (is_wavefront && level == 1)
        require_order_of_rows(iterators[0], iterator, summary.touches, place_);
      require_order_of_tiles(iterator, loop.shares(iterator) && !is_wavefront, summary.touches,
                             place_);
      for (Touch& touch : summary.touches)
        touch.points = place_.hidden(touch.points, iterator.variables());
      for (auto& [step, instances] : summary.runs)
        instances = over_any_tiles(instances, iterator, tile, place_);
    }
    return summary;
  }

  Summary block(const Block& block) {
    Summary summary;
    std::vector<Touches> nodes;
    for (const Node& node : block.nodes) {
      const Summary own = node.op() ? op(node.op()) : loop(*node.loop());
      require_order(summary.touches, own.touches, place_);
      for (const Touch& touch : own.touches) include(summary.touches, touch);
      include(summary.runs, own.runs);
      nodes.push_back(own.touches);
    }
    require_fresh_copies(nodes, place_);
    // A C region's own variables are written whole, as in the source.
    if (&block == &tiled_.body && !tiled_.is_function) return summary;
    const Names buffers = block.buffer_names();
    require_operands(source_, tiled_, buffers, summary.touches, summary.runs, place_);
    std::erase_if(summary.touches, [&](const Touch& own) { return contains(buffers, own.tensor); });
    std::erase_if(summary.runs, [&](const auto& entry) {
      return contains(buffers, source_.steps()[entry.first].tensor);
    });
    return summary;
  }

  Source source_;
  const Kernel& tiled_;
  Position place_;
  Reader reader_;
};

}  // namespace

Kernel traced(Kernel source) {
  for (Node& node : source.body.nodes) {
    const NestPtr nest = nest_or_null(node.op());
    if (!nest) continue;
    Nest::Parts parts = nest->parts();
    for (Statement& statement : parts.statements) {
      statement.origin = {.statement = statement.name};
      for (const std::string& loop : statement.loops)
        statement.origin.loops[loop] = Index::variable(loop);
    }
    node.content = Nest::make(parts);
  }
  return source;
}

void confirm(const Kernel& source, const Kernel& tiled) {
  Walk(source, tiled).confirm();
}

void confirm_inputs(const Kernel& tiled, const Names& undeclared) {
  Names inputs = mapped(tiled.scalars, &Scalar::name);
  append(inputs, tiled.sizes);
  append(inputs, tiled.arguments);
  const Names missing = without(undeclared, inputs);
  if (!missing.empty())
    throw Failure(fmt::format("'{}' would be used outside its tile", missing.front()), {});
}

}  // namespace tilewright::check
