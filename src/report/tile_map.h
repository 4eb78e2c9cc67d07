#pragma once

#include <array>

#include "harness/sizes.h"

namespace tilewright::report {

/// The tiles of one op at given sizes, seen along two of its iterators.
struct TileMap {
  /// The number of threads that spread tiles are cut for.
  static constexpr int kTeam = 4;

  struct Interval {
    int64_t begin = 0;
    int64_t end = 0;
  };

  struct Tile {
    enum class Fill : std::uint8_t { Full, Partial, Empty };

    std::array<Interval, 2> box;  ///< Down, and then across.
    Fill fill = Fill::Full;       ///< With iterations, or for a pad, with data.
  };

  /// One level of tiles, inside one tile of the level before.
  struct Level {
    std::vector<Tile> tiles;
    size_t opened = 0;    ///< The tile that the next level shows.
    std::string threads;  ///< How the tiles run on threads, if they do.
    bool is_cropped = false;
    std::vector<std::pair<int64_t, int64_t>>
        outline;  ///< Of the iterations or the data: down, across.
  };

  std::string name;  ///< Of the statement or the pad.
  bool is_pad = false;
  std::array<std::string, 2> axes;  ///< The first is empty where the op has one loop.
  std::vector<Level> levels;
};

/// For the costliest statement of each tiled loop, and for each pad in one.
std::vector<TileMap> map_tiles(const Kernel& tiled, const Sizes& sizes);

/// Where the values of a statement's nest flow, in the source's own iterations.
struct Flows {
  static constexpr int kReach = 3;

  std::vector<std::pair<int, int>> steps;  ///< Along the two axes, from a writer to a reader.
  Names examples;
};

Flows flows_of(const Kernel& untiled, const TileMap& map);

}  // namespace tilewright::report
