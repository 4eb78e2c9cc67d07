#pragma once

#include "ir/ops/nest.h"

// Sums of other products of the same operands, such as the two parts of a complex product. One
// register kernel computes them all, and loads each operand once.
namespace tilewright {

/// True where the two have that form, and the same instances.
bool are_twins(const Statement& first, const Statement& second);

/// True for a box of two such statements, each of which depends only on its own last step.
bool holds_twin_sums(const Nest& nest);

}  // namespace tilewright
