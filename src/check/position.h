#pragma once

#include <vector>

#include "check/conditions.h"
#include "ir/analysis/facts.h"

namespace tilewright::check {

/// The tiles around one place in the final kernel, and what holds for their bounds.
class Position {
 public:
  explicit Position(const Kernel& kernel) : kernel_(kernel) {}

  void enter(const TileIterator& iterator);
  /// Returns what held for the innermost tile.
  isl::set leave();

  /// These take any Index. isl sees the terms that a Linearizer hides as unknowns.
  isl::set equal(const Index& left, const Index& right);
  isl::set at_most(const Index& left, const Index& right);
  isl::set inside(const Index& value, const Range& range);

  /// True when all the conditions hold for some sizes and tiles here. Where they have unknowns,
  /// they must do so with the true values of those, at one of a few sample points.
  bool allows(const std::vector<isl::set>& conditions);

  /// The condition that some values of `variables` satisfy `points`. Those that an unknown depends
  /// on remain, as free variables.
  isl::set hidden(const isl::set& points, const Names& variables) const;

  /// The same, and gives up those unknowns too.
  isl::set eliminated(const isl::set& points, const Names& variables) const;

  /// Primes all variables but the sizes, the subscripts, and those of the tiles here.
  isl::set second(isl::set points);

 private:
  struct Level {
    Names variables;
    isl::set facts;
  };

  isl::set facts_of(const TileIterator& iterator);
  /// The unknowns that constrain `points`, and the variables of their terms.
  Names unknowns_in(const isl::set& points) const;
  Names inputs_of(const Names& unknowns) const;
  std::vector<isl::set> with_facts(const isl::set& piece);
  bool holds_at_samples(const isl::set& piece) const;

  const Kernel& kernel_;
  Linearizer linear_;
  std::vector<Level> levels_;
};

}  // namespace tilewright::check
