#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "poly/context.h"
#include "support/lists.h"

// A *condition* is an isl set without dimensions. Sizes, tile bounds and iterators all appear in
// it as named parameters, so that conditions combine without regard to loop order.
namespace tilewright::poly {

/// Unlike isl::id's constructor, takes any text as it is.
isl::id identifier(const std::string& name);

isl::set always();
isl::set never();

/// The intersection. A Memo gives the same object each time, which makes it a cheap question.
isl::set both(const isl::set& first, const isl::set& second);

isl::pw_aff constant(int64_t value);
isl::pw_aff variable(const std::string& name);

/// The condition that some values of `variables` satisfy `condition`.
isl::set exists(isl::set condition, const Names& variables);

isl::set renamed(const isl::set& condition, const std::string& from, const std::string& to);

/// Turns `variables` into the dimensions of a tuple called `name`.
isl::set to_tuples(const isl::set& condition, const std::string& name, const Names& variables);

/// The inverse of to_tuples.
isl::set to_condition(const isl::set& tuples, const Names& variables);

/// The map from the tuple `name[variables]` to `tuples`, whose constraints mention the variables.
isl::map to_relation(const isl::set& tuples, const std::string& name, const Names& variables);

Names variables_of(const isl::set& condition);

/// The least and the greatest value of `name`, each absent where unbounded.
/// Assumes that the condition can hold.
std::pair<std::optional<int64_t>, std::optional<int64_t>> extremes(const isl::set& condition,
                                                                   const std::string& name);

/// Values of `variables` under which the condition can hold, small and positive where possible.
std::vector<int64_t> small_example(isl::set condition, const Names& variables);

/// The number of points in a bounded set without parameters: exact for a box, else sampled.
double estimate_points(const isl::set& tuples);

/// isl's notation for the constraints alone.
std::string describe(const isl::set& condition);

}  // namespace tilewright::poly
