#pragma once

#include "codegen/tree/c_tree.h"

namespace tilewright::c {

/// gcc 12 unrolls a short loop, vectorizes the one around it, and then mixes up the masks of
/// neighbouring loads under conditions. A barrier after each inner loop with such a load stops
/// that, and leaves the inner loop itself to the vectorizer.
Body with_ungrouped_masked_loads(Body body);

}  // namespace tilewright::c
