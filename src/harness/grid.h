#pragma once

#include "harness/sizes.h"

// The tiles of a loop at given sizes, as the generated code cuts them.
namespace tilewright::harness {

/// Of an iterator's `count` tiles, the ordinals to visit.
using Pick = std::function<std::pair<int64_t, int64_t>(const TileIterator&, int64_t count)>;

/// `values` with the loop's variables, for each of its tiles in order.
std::vector<Sizes> tiles_of(const TiledLoop& loop, const Sizes& values, int team,
                            const Pick& pick = nullptr);

}  // namespace tilewright::harness
