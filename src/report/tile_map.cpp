#include "report/tile_map.h"

#include "harness/grid.h"
#include "ir/ops/pad.h"
#include "plan/strategies/draft.h"

namespace tilewright::report {
namespace {

using Fill = TileMap::Tile::Fill;

constexpr int64_t kMostTiles = 28;

bool cuts(const TileIterator& iterator, const Range& range) {
  return std::ranges::any_of(iterator.variables(), [&](const std::string& variable) {
    return range.begin.uses(variable) || range.end.uses(variable);
  });
}

class Mapper {
 public:
  Mapper(const Kernel& kernel, const OpPtr& op, const Sizes& sizes) : map_{plan::name_of(op)} {
    if (const auto* pad = dynamic_cast<const Pad*>(op.get())) {
      map_.is_pad = true;
      iterators_ = pad->iterators();
      for (size_t index = 0; index < iterators_.size(); ++index) {
        const int64_t low = evaluate(pad->options().low[index], sizes);
        const int64_t end = low + evaluate(pad->source().axes[index].extent, sizes);
        points_ = points_.intersect(inside(Index::variable(iterators_[index]), {low, end}));
      }
    } else {
      const Statement statement = plan::deepest(nest_or_null(op)->core().statements());
      iterators_ = statement.loops;
      points_ = statement.domain;
      for (const auto& [size, value] : sizes)
        points_ = points_.intersect(equal(Index::variable(size), value));
      points_ = poly::exists(points_, without(poly::variables_of(points_), iterators_));
    }
    choose_axes(kernel.body);
    for (size_t index = iterators_.size(); axes_.size() == 1 && index-- > 0;)
      add_once(axes_, index);
    std::ranges::sort(axes_);
    for (size_t axis = 0; axis < axes_.size(); ++axis)
      map_.axes.at(axis + 2 - axes_.size()) = iterators_[axes_[axis]];
    const Block* block = &kernel.body;
    for (Sizes values = sizes; block != nullptr && !axes_.empty();)
      block = add_level(*block, values);
  }

  const TileMap& map() const { return map_; }

 private:
  struct Cell {
    std::vector<Range> box;  // Of constants.
    const TiledLoop* loop;
    Sizes values;
  };

  // What the op covers in one run of `block`, or nothing where it does not stand there.
  std::optional<Slice> box_in(const Block& block) const {
    std::optional<Slice> box;
    for (const Node& node : block.nodes) {
      std::optional<Slice> own = node.op() ? std::nullopt : box_in(node.loop()->body);
      if (own) own = over_all_tiles(*own, *node.loop());
      if (node.op() && plan::name_of(node.op()) == map_.name &&
          without(iterators_, node.op()->iterators()).empty())
        own = {"", mapped(iterators_,
                          [&](const std::string& loop) { return node.op()->span(loop).range; })};
      for (size_t index = 0; own && box && index < iterators_.size(); ++index)
        own->ranges[index] = hull(own->ranges[index], box->ranges[index]);
      if (own) box = own;
    }
    return box;
  }

  // The last two that the outermost loops cut, or the first two of a wavefront.
  void choose_axes(const Block& block) {
    for (const Node& node : block.nodes) {
      const auto box = node.op() ? std::nullopt : box_in(node.loop()->body);
      if (!box) continue;
      std::vector<TileIterator> order = node.loop()->iterators;
      if (!node.loop()->is_wavefront()) std::ranges::reverse(order);
      for (const TileIterator& iterator : order) {
        for (size_t index = 0; index < iterators_.size(); ++index) {
          if (axes_.size() < 2 && cuts(iterator, box->ranges[index])) add_once(axes_, index);
        }
      }
      choose_axes(node.loop()->body);
    }
  }

  void collect(const Block& block, const Sizes& values, std::vector<Cell>& cells,
               TileMap::Level& level) const {
    for (const Node& node : block.nodes) {
      const auto box = node.op() ? std::nullopt : box_in(node.loop()->body);
      if (!box) continue;
      const TiledLoop& loop = *node.loop();
      const auto shows = [&](const TileIterator& iterator) {
        return iterator.partition.kind != Partition::Kind::Whole &&
               std::ranges::any_of(axes_,
                                   [&](size_t axis) { return cuts(iterator, box->ranges[axis]); });
      };
      const auto pick = [&](const TileIterator& iterator, int64_t count) {
        level.is_cropped = level.is_cropped || (shows(iterator) && count > kMostTiles);
        return shows(iterator) ? std::pair(std::max<int64_t>(count - kMostTiles, 0), count)
                               : std::pair(count / 2, (count / 2) + 1);
      };
      for (const Sizes& tile : harness::tiles_of(loop, values, TileMap::kTeam, pick)) {
        if (std::ranges::none_of(loop.iterators, shows)) {
          collect(loop.body, tile, cells, level);
          continue;
        }
        const std::vector<Range> ranges = mapped(box->ranges, [&](const Range& range) {
          return Range{evaluate(range.begin, tile), evaluate(range.end, tile)};
        });
        if (std::ranges::all_of(ranges, [](const Range& own) { return own.extent().offset() > 0; }))
          cells.push_back({ranges, &loop, tile});
      }
    }
  }

  // The points in a box, along the axes alone.
  isl::set seen_in(const std::vector<Range>& box) const {
    isl::set points = points_;
    for (size_t index = 0; index < box.size(); ++index)
      points = points.intersect(inside(Index::variable(iterators_[index]), box[index]));
    return poly::exists(points, without(iterators_, {map_.axes.begin(), map_.axes.end()}));
  }

  TileMap::Tile tile_of(const std::vector<Range>& box) const {
    TileMap::Tile tile{{{{0, 1}, {0, 1}}}};
    isl::set whole = poly::always();
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      const Range& range = box[axes_[axis]];
      tile.box.at(axis + 2 - axes_.size()) = {range.begin.offset(), range.end.offset()};
      whole = whole.intersect(inside(Index::variable(iterators_[axes_[axis]]), range));
    }
    const isl::set seen = seen_in(box);
    if (!whole.is_subset(seen)) tile.fill = seen.is_empty() ? Fill::Empty : Fill::Partial;
    return tile;
  }

  // Down the left side, and back up the right one.
  std::vector<std::pair<int64_t, int64_t>> outline_of(const std::vector<Range>& box) const {
    constexpr int64_t kRows = 64;
    const isl::set seen = seen_in(box);
    if (seen.is_empty() || axes_.size() < 2) return {};
    const auto [low, high] = poly::extremes(seen, map_.axes[0]);
    const int64_t rows = high.value_or(0) + 1 - low.value_or(0);
    std::vector<std::pair<int64_t, int64_t>> left;
    std::vector<std::pair<int64_t, int64_t>> right;
    const int64_t steps = std::min(rows, kRows);
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t row = low.value_or(0) + (step * (rows - 1) / std::max<int64_t>(steps - 1, 1));
      const isl::set line = seen.intersect(equal(Index::variable(map_.axes[0]), row));
      if (line.is_empty()) continue;
      const auto [first, last] = poly::extremes(line, map_.axes[1]);
      for (const int64_t edge : {row, row + 1}) {
        left.emplace_back(edge, first.value_or(0));
        right.emplace_back(edge, last.value_or(0) + 1);
      }
    }
    left.insert(left.end(), right.rbegin(), right.rend());
    return left;
  }

  // Returns the body of the tile that it opens, and moves `values` there.
  const Block* add_level(const Block& block, Sizes& values) {
    TileMap::Level level;
    std::vector<Cell> cells;
    collect(block, values, cells, level);
    if (cells.empty()) return nullptr;
    std::vector<Range> all = cells.front().box;
    int64_t most = -1;
    for (const Cell& cell : cells) {
      level.tiles.push_back(tile_of(cell.box));
      std::ranges::transform(all, cell.box, all.begin(), hull);
      const auto& [box, fill] = level.tiles.back();
      const int64_t area = (box[0].end - box[0].begin) * (box[1].end - box[1].begin);
      const int64_t worth = fill == Fill::Empty ? 0 : area * (fill == Fill::Full ? 2 : 1);
      if (worth >= most) level.opened = level.tiles.size() - 1;
      most = std::max(most, worth);
    }
    const Cell& opened = cells[level.opened];
    if (opened.loop->threads)
      level.threads = opened.loop->is_wavefront() ? "as a wavefront" : "on threads";
    level.outline = outline_of(all);
    if (cells.size() > 1) map_.levels.push_back(level);
    values = opened.values;
    return &opened.loop->body;
  }

  TileMap map_;
  Names iterators_;
  isl::set points_ = poly::always();
  std::vector<size_t> axes_;
};

}  // namespace

std::vector<TileMap> map_tiles(const Kernel& tiled, const Sizes& sizes) {
  std::vector<TileMap> maps;
  Names seen;
  for (const Node& node : tiled.body.nodes) {
    if (node.op()) continue;
    const std::vector<OpPtr> ops = ops_in(node);
    const auto depth = [](const OpPtr& op) {
      const NestPtr nest = nest_or_null(op);
      return nest && !contains(plan::name_of(op), ' ')
                 ? dimensions_of(plan::deepest(nest->core().statements()))
                 : 0;
    };
    const auto costliest = std::ranges::max_element(ops, {}, depth);
    std::vector<OpPtr> shown = filtered(
        ops, [](const OpPtr& op) { return dynamic_cast<const Pad*>(op.get()) != nullptr; });
    if (costliest != ops.end() && depth(*costliest) > 0) shown.insert(shown.begin(), *costliest);
    for (const OpPtr& op : shown) {
      if (contains(seen, plan::name_of(op))) continue;
      seen.push_back(plan::name_of(op));
      maps.push_back(Mapper(tiled, op, sizes).map());
    }
  }
  return filtered(maps, [](const TileMap& map) { return !map.levels.empty(); });
}

Flows flows_of(const Kernel& untiled, const TileMap& map) {
  Flows flows;
  const auto add = [&](const poly::Dependence& flow) {
    add_once(flows.examples, poly::describe(flow));
    const auto at = [](const poly::Reference& end, const char* side) {
      return mapped(end.loops, [&](const std::string& loop) { return side + loop; });
    };
    Names variables = at(flow.source, "#from ");
    append(variables, at(flow.sink, "#to "));
    const isl::set pairs = poly::to_condition(flow.pairs.wrap().flatten(), variables);
    const auto moves = [&](size_t axis, int step) {
      const std::string& loop = map.axes.at(axis);
      if (loop.empty()) return equal(step, 0);
      if (!contains(flow.source.loops, loop) || !contains(flow.sink.loops, loop))
        return poly::never();
      return equal(Index::variable("#to " + loop), Index::variable("#from " + loop) + step);
    };
    for (int down = -Flows::kReach; down <= Flows::kReach; ++down) {
      for (int across = -Flows::kReach; across <= Flows::kReach; ++across) {
        if (!pairs.intersect(moves(0, down)).is_disjoint(moves(1, across)))
          add_once(flows.steps, {down, across});
      }
    }
  };
  for (const OpPtr& op : ops_in(untiled.body)) {
    const NestPtr nest = nest_or_null(op);
    if (!nest || !contains(mapped(nest->statements(), &Statement::name), map.name)) continue;
    for (const std::string& tensor : tensors_written({op}))
      std::ranges::for_each(poly::trace_values(nest->references(), tensor).from_last_write, add);
  }
  return flows;
}

}  // namespace tilewright::report
