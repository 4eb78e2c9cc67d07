#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright {

/// Throws Error unless the loop yields, for each output, one tile of that output's type, whose
/// shape is its slice's, and unless parallel iterations write different elements. Inner loops too.
void verify(const Kernel& kernel, const TiledLoop& loop);

/// The same for every loop.
void verify(const Kernel& kernel);

/// True where it is plain from its ranges that tiles along `iterator` get disjoint slices.
bool separates(const TileIterator& iterator, const Slice& slice);

}  // namespace tilewright
