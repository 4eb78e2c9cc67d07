#pragma once

#include "frontend/text/loop.h"
#include "frontend/text/scope.h"

// Iterators and their ranges. These throw a located Error.
namespace tilewright::text {

/// True for `i < end`, and for `begin <= i < end`.
bool is_range(const Term& term);
/// The iterator of a range, or else the term itself.
Term iterator_of(const Term& term);

bool mentions(const Term& term, const std::string& name);

Loop new_loop(Scope& scope, const Term& name, const Index& extent, const Loops& outer);

/// The loop for a range, or for an iterator that stands alone in some subscripts of `users`.
Loop loop_for(Scope& scope, const Term& term, const std::vector<Term>& users, const Loops& outer);

/// The same for several, each inside the one before.
Loops loops_for(Scope& scope, const std::vector<Term>& terms, const std::vector<Term>& users);

/// The user's names for the sizes and the loops.
IndexValues indices_of(const Scope& scope, const Loops& loops);

/// The loops that `term` depends on, and those of `margins` that only they decide.
Loops loops_in(const Term& term, const Loops& loops);
std::vector<Index> margins_within(const std::vector<Index>& margins, const Loops& kept,
                                  const Loops& all);

}  // namespace tilewright::text
