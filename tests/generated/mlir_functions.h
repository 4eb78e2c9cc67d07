#pragma once

#include "generated/dice.h"
#include "generated/program.h"

namespace tilewright::generated {

/// A function of two `f32` tensors that gives one. A comment before it has their run-time extents,
/// as in `arg0_dim1=5`. The schedule holds lines of a script on `%root`.
Program random_mlir_function(unsigned seed);

}  // namespace tilewright::generated
