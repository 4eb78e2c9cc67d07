#pragma once

#include <functional>
#include <vector>

#include "poly/sets.h"

// Pairs of points are conditions in which the variables of the second point are primed.
namespace tilewright::check {

std::string primed(const std::string& variable);

/// Each variable equals its primed twin.
isl::set all_equal(const Names& variables);
isl::set lexically_less(const Names& left, const Names& right, bool or_equal);

bool involves(const isl::set& condition, const std::string& variable);

/// The intersection. Unlike isl's own, it does not stop to ask whether that is empty.
isl::set meet(const isl::set& first, const isl::set& second);

/// True when `accepts` takes some convex piece of the intersection. It is not asked about those
/// that have no rational point, which costs far less to show.
bool any_piece(const std::vector<isl::set>& conditions,
               const std::function<bool(const isl::set&)>& accepts);

}  // namespace tilewright::check
