#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poly/sets.h"
#include "tilewright/index.h"

// Conversions between Index and isl.
namespace tilewright {

/// True when isl can express `index`: it multiplies and divides by constants only.
bool is_affine(const Index& index);

/// True when it does not even divide, or take a minimum or a maximum.
bool is_linear(const Index& index);

/// True when it depends on any of these variables.
bool moves(const Index& index, const Names& loops);

/// These throw Refusal for an argument that is not affine.
isl::pw_aff to_isl(const Index& index);
isl::set equal(const Index& left, const Index& right);
isl::set less(const Index& left, const Index& right);
isl::set at_most(const Index& left, const Index& right);
isl::set inside(const Index& value, const Range& range);

/// Linear values that are all at least zero just where `condition` holds, if there are such.
std::optional<std::vector<Index>> margins_of(const isl::set& condition);

/// The same for each convex piece of any condition. These values may divide by constants.
std::vector<std::vector<Index>> margins_of_pieces(const isl::set& condition);

/// A range that holds every value of `value` under `condition`, and that mentions none of
/// `iterators`. Throws Error where there is none.
Range bounds_of(const Index& value, const isl::set& condition, const Names& iterators);

}  // namespace tilewright
