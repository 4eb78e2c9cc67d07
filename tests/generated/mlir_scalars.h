#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// Lines of `arith` and `math` ops on these `f32` values, with no undefined behaviour. The last
/// one defines the `f32` value `%result`.
std::string random_scalar_code(Names reals, const Names& indices, Dice& dice);

}  // namespace tilewright::generated
