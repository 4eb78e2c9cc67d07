#pragma once

#include "frontend/c/lift/loops.h"

namespace tilewright::clang_c {

/// Variables that come back to their values every few iterations of a loop, as swapped pointers do.
struct Rotation {
  int64_t period = 1;
  Knowledge values;  ///< As the loop starts.
};

/// Starts over where that takes a guess at the first value of an integer.
Rotation find_rotation(Lifting& lifting, const Variables& variables, Values& values,
                       Indices& indices, Loops& loops, const LoopSyntax& source, const Loop& loop);

/// True where both are known, and equal at the current place.
bool is_same_value(Indices& indices, const Known& first, const Known& second);

}  // namespace tilewright::clang_c
