#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// A pipeline of pads, slices, stencils, products, reductions and packs on small matrices.
/// Its index arguments are `a`, `b` and `t`, and its scalar is `v`.
std::string random_kernel(const std::string& name, Dice& dice);

}  // namespace tilewright::generated
