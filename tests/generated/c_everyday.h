#pragma once

#include "generated/dice.h"

namespace tilewright::generated {

/// A function of `n`, `m` and `steps` without marks, whose loops are like those of whole programs:
/// steered by data, shared on the user's own team, blocked by hand, or over planes that change
/// roles.
std::string random_everyday(const std::string& name, Dice& dice);

}  // namespace tilewright::generated
