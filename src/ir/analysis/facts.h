#pragma once

#include <vector>

#include "ir/kernel/kernel.h"

namespace tilewright {

/// Stands a variable in for each term that is not affine or has too many minima and maxima, so
/// that isl can reason around it.
class Linearizer {
 public:
  Index operator()(const Index& index);
  Index restore(const Index& index) const { return index.substitute(terms_); }

  Names stand_ins() const { return keys_of(terms_); }
  /// `variables`, and the stand-ins for terms that use them.
  Names with_dependents(Names variables) const;

 private:
  IndexValues terms_;
};

/// Answers questions about indices at one place in a kernel. "No" may mean "not proved".
class Facts {
 public:
  /// Knows nothing of the sizes.
  Facts() = default;
  Facts(const Kernel& kernel, const std::vector<TiledLoop*>& enclosing);

  bool at_most(const Index& left, const Index& right) const;

  /// Drops each side of a minimum or maximum that can never win here.
  Index simplified(const Index& index) const;
  Range simplified(const Range& range) const {
    return {simplified(range.begin), simplified(range.end)};
  }

  /// A bound on the extent of `range` that depends on the sizes alone. `fallback` is one.
  Index capacity(const Range& range, const Index& fallback) const;

  /// True when `index` uses no variable of a loop.
  bool is_invariant(const Index& index) const;

  /// What is known of these variables.
  isl::set about(Names needed, Linearizer& linear) const;
  /// The same, as far as isl can express it.
  isl::set about(const Names& needed) const;

  /// Moves the place into the body of a loop that stands there.
  void enter(const TiledLoop& loop);

 private:
  isl::set assumptions_ = poly::always();
  std::vector<TileIterator> iterators_;  // Outermost first.
  Names variables_;
};

}  // namespace tilewright
