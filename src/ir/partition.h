#pragma once

#include <cstdint>
#include <string>

#include "ir/index.h"

namespace tilewright {

/// A rule that cuts a range into ordered, non-empty tiles. An empty range gives no tile.
/// runtime/tiles.c computes the cuts.
struct Partition {
  enum class Kind : std::uint8_t {
    Fixed,   ///< Tiles of `size`, then the remainder.
    Even,    ///< The fewest near-equal tiles of at most `size`.
    Spread,  ///< Like Even, with more tiles where that balances the threads.
  };

  Kind kind = Kind::Fixed;
  Index size = 1;        ///< At least 1. Even and Spread round it up to a multiple of `divisor`.
  int64_t divisor = 1;   ///< Divides the extent of every tile but the last.
  int64_t overhead = 0;  ///< What one more Spread tile costs, in iterations.

  bool is_unit() const { return size == 1 && divisor == 1; }
  Index largest_tile() const { return ceil_div(size, divisor) * divisor; }

  /// The notation of schedules.
  std::string text() const {
    if (kind == Kind::Fixed) return size.text();
    std::string text = (kind == Kind::Even ? "even(" : "spread(") + size.text();
    if (divisor != 1) text += ", divisor = " + std::to_string(divisor);
    if (overhead != 0) text += ", overhead = " + std::to_string(overhead);
    return text + ")";
  }
};

}  // namespace tilewright
