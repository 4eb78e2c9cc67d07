#pragma once

#include "tilewright/op.h"

namespace sample {

/// Defines `let (least, greatest) = running_extremes(x)` for a matrix `x`: the least and the
/// greatest element of each row so far.
tilewright::Result<tilewright::Definition> running_extremes(
    const std::vector<tilewright::TensorType>& operands, const tilewright::Names& results);

}  // namespace sample
