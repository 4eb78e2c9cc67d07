#pragma once

#include "frontend/c/memory/tensors.h"

namespace tilewright::clang_c {

/// Fills in the surroundings of a region that has been lifted.
void describe_surroundings(Lifting& lifting, const Variables& variables, const Inputs& inputs,
                           const Tensors& tensors);

}  // namespace tilewright::clang_c
