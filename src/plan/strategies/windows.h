#pragma once

#include <string>

#include "plan/strategies/draft.h"

namespace tilewright::plan {

/// For the rows of a fused tile, in elements.
inline constexpr int64_t kLongestRow = 1024;
inline constexpr int64_t kWidestVector = 16;

/// The names of the pads that the op called `name` reads as whole temporaries, each before any pad
/// that it reads in turn.
Names whole_pads(const Draft& draft, const std::string& name);

/// Tiles the one-statement nest `op` so that what a tile reads of each such pad fits a cache, and
/// fuses the pads there.
void fuse_pads(Draft& draft, const std::string& op);

}  // namespace tilewright::plan
