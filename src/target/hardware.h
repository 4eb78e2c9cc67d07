#pragma once

#include <cstdint>

// What holds on every CPU that Tilewright plans for.
namespace tilewright {

inline constexpr int64_t kCacheLineBytes = 64;

/// The rows of a matrix that the hardware prefetches side by side, and that L1 holds at any pitch.
inline constexpr int64_t kStreams = 8;

}  // namespace tilewright
