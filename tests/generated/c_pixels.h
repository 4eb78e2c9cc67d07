#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// A function `name(n, m, steps)` whose region filters rows of pixels: narrow integers in records,
/// with the clamps, averages and divisions of image and audio code.
std::string random_pixels(const std::string& name, Dice& dice);

}  // namespace tilewright::generated
