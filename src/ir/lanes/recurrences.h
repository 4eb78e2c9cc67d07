#pragma once

#include <span>

#include "ir/core/statement.h"

// The values that a loop hands from one iteration to the next, in ways that vector lanes can
// follow.
namespace tilewright {

/// `target = carried + term` in integers, where `carried` is the target of the iteration before.
struct Scan {
  const Statement* statement;
  Access carried;
};

/// `if (candidate < best) best = candidate, position = i;` and its kin.
struct Search {
  Access best;
  Expr candidate;  ///< It has the type of `best`.
  bool seeks_least = true;
  bool is_strict = true;  ///< The first of equal candidates wins, and else the last.
  std::vector<const Statement*> statements;
};

/// `statements` are all of a nest's that lie in `loop`.
std::vector<Scan> scans_in(std::span<const Statement> statements, const std::string& loop);
std::vector<Search> searches_in(std::span<const Statement> statements, const std::string& loop);

/// `value` with zero in place of its addend `carried`. Null where it is no such sum.
Expr term_of(const Expr& value, const Access& carried);

/// The tensors that the statements touch only to add the terms of an integer reduction.
Names summed_tensors(std::span<const Statement> statements, const std::string& loop);

/// For each statement, the accesses through which sums, scans and searches pass their values.
std::vector<std::vector<Access>> handed_on(std::span<const Statement> statements,
                                           const std::string& loop);

/// True for a statement that adds to one integer in all iterations of `loop`, or takes its minimum,
/// maximum or bits in the same way.
bool sums_over(const Statement& statement, const std::string& loop);

}  // namespace tilewright
