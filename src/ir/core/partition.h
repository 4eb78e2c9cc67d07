#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tilewright/index.h"

namespace tilewright {

/// A rule that cuts a range into ordered, non-empty tiles. An empty range gives no tile.
/// runtime/tiles.c computes the cuts.
struct Partition {
  enum class Kind : std::uint8_t {
    Fixed,       ///< Tiles of `size`, then the remainder.
    Exact,       ///< Tiles of the constant `size`, which divides the range.
    Even,        ///< The fewest near-equal tiles of at most `size`.
    Spread,      ///< Like Even, with more tiles where that balances the threads.
    Counted,     ///< At most `size` near-equal tiles.
    Descending,  ///< Tiles of `size`, then falling powers of two.
    Whole,       ///< The range itself.
  };

  Kind kind = Kind::Fixed;
  Index size = 1;       ///< At least 1. Even and Spread round it up to a multiple of `divisor`.
  int64_t divisor = 1;  ///< Divides the extent of every tile but the last.
  Index overhead;       ///< What one more Spread tile costs, in iterations.
  std::optional<Index> limit;  ///< A bound on a run-time `size`.

  bool is_unit() const;

  /// Bounds on the tiles of a range of at most `extent`.
  Index largest_tile(const Index& extent) const;
  Index most_tiles(const Index& extent) const;

  /// The notation of schedules.
  std::string text() const;
};

}  // namespace tilewright
