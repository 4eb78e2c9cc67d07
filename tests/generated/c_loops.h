#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// Rewrites some of the plain `for` loops of `statements` with `while` or `do`.
std::string with_while_loops(std::string statements, Dice& dice);

}  // namespace tilewright::generated
