#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// A C function `name(n, m, steps)` that holds one region. That is a free-form nest, or a product,
/// a convolution, a factorization, a stencil, a sweep or a reduction with random faults in its
/// pattern. It needs the helpers of driver.h. With `is_exact`, no sum in it depends on its order.
std::string random_region(const std::string& name, Dice& dice, bool is_exact);

}  // namespace tilewright::generated
