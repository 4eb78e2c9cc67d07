#include "harness/grid.h"

#include "codegen/loops/tile_loops.h"

namespace tilewright::harness {
namespace {

// The same code as in the output, so that the two cannot disagree.
#define TW_ENTRY static inline
#include "../../runtime/tiles.c"  // NOLINT(bugprone-suspicious-include)

tw_tiles cut(const TileIterator& iterator, const Sizes& values) {
  const int64_t begin = evaluate(iterator.whole.range.begin, values);
  const int64_t end = evaluate(iterator.whole.range.end, values);
  const Partition& partition = iterator.partition;
  const int64_t size = evaluate(partition.size, values);
  if (partition.kind == Partition::Kind::Descending) return tw_descending(begin, end, size);
  if (partition.kind == Partition::Kind::Whole) return tw_counted(begin, end, 1, 1);
  if (partition.kind == Partition::Kind::Counted)
    return tw_counted(begin, end, size, partition.divisor);
  if (partition.kind == Partition::Kind::Even || partition.kind == Partition::Kind::Spread)
    return tw_even(begin, end, size, partition.divisor);
  return tw_fixed(begin, end, size);
}

std::map<std::string, tw_tiles> spread(const TiledLoop& loop, const Sizes& values, int team) {
  std::map<std::string, tw_tiles> cuts;
  std::vector<tw_tiles*> axes;
  std::vector<tw_index> overheads;
  for (const TileIterator& iterator : loop.iterators) {
    if (!loop.shares(iterator) || iterator.partition.kind != Partition::Kind::Spread) continue;
    axes.push_back(&(cuts[iterator.name] = cut(iterator, values)));
    if (codegen::fills_pipeline(iterator)) tw_fill_pipeline(team, axes.back());
    overheads.push_back(evaluate(iterator.partition.overhead, values));
  }
  if (!axes.empty()) tw_spread(team, axes.data(), static_cast<int>(axes.size()), overheads.data());
  return cuts;
}

}  // namespace

std::vector<Sizes> tiles_of(const TiledLoop& loop, const Sizes& values, int team,
                            const Pick& pick) {
  const std::map<std::string, tw_tiles> shared = spread(loop, values, team);
  std::vector<Sizes> tiles = {values};
  for (const TileIterator& iterator : loop.iterators) {
    const auto start =
        iterator.partition.kind == Partition::Kind::Descending ? tw_descending_start : tw_start;
    for (Sizes tile : std::exchange(tiles, {})) {
      tw_tiles own =
          shared.contains(iterator.name) ? shared.at(iterator.name) : cut(iterator, tile);
      if (loop.is_wavefront() && &iterator == &loop.iterators[1] &&
          codegen::fills_pipeline(iterator))
        tw_fill_pipeline(team, &own);
      const int64_t count = std::max<int64_t>(own.count, iterator.runs_if_empty ? 1 : 0);
      const auto [first, last] =
          pick ? pick(iterator, count) : std::pair<int64_t, int64_t>(0, count);
      for (int64_t ordinal = first; ordinal < std::min(last, count); ++ordinal) {
        tile[iterator.ordinal] = ordinal;
        tile[iterator.begin()] = start(own, ordinal);
        tile[iterator.end] = start(own, ordinal + 1);
        tiles.push_back(tile);
      }
    }
  }
  return tiles;
}

}  // namespace tilewright::harness
