#pragma once

#include <map>
#include <optional>
#include <vector>

#include "support/lists.h"
#include "tilewright/op.h"

// Arithmetic on ranges and slices. Unlike isl, it takes indices that are not affine.
namespace tilewright {

using Intervals = std::map<std::string, Range>;

/// A range that holds `index` while each variable stays in its interval. Assumes that the intervals
/// are not empty, and that what multiplies or divides a variable is not negative.
Range values_of(const Index& index, const Intervals& variables);

/// Grows the slice of the same tensor in `slices` to hold `slice`, or adds it.
void include(std::vector<Slice>& slices, const Slice& slice);

std::optional<Slice> slice_of(const std::vector<Slice>& slices, const std::string& tensor);

/// True when the boxes, joined where their faces meet, make exactly `whole`.
bool fill_exactly(std::vector<std::vector<Range>> boxes, const std::vector<Range>& whole);

}  // namespace tilewright
