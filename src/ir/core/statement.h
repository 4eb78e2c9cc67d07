#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/core/affine.h"
#include "ir/core/expr.h"
#include "support/names.h"
#include "tilewright/diagnostic.h"

namespace tilewright {

inline constexpr std::string_view kInitializerSuffix = ".init";

/// Which instances of the source a statement's are. Only the final check reads this.
struct Origin {
  std::string statement;       ///< Empty for one that a transform has added.
  IndexValues loops;           ///< The value of each loop of that statement.
  std::vector<Index> margins;  ///< Where one is negative, the instance only fills up a box.
  /// The elements of which it now reads and writes copies.
  std::vector<Access> copied_reads;
  std::vector<Access> copied_writes;
  /// Not empty for a statement that follows the instance, and stores its value once more. Those of
  /// one instance run in the lexical order of this.
  std::vector<int> echo;

  /// Further variables of `loops`. One instance stands for those at all their values.
  std::vector<std::pair<std::string, Range>> spans;
  /// It only reads for those instances, and hands the value on to them.
  bool is_ahead = false;

  Origin substituted(const IndexValues& values) const;
  /// For a statement that stands for all these values of `loop`.
  Origin for_all(const std::string& loop, const Range& values) const;
};

/// `target = value`, once for each point of `domain`.
struct Statement {
  std::string name;  ///< Unique in the kernel, such as `C.2`.
  Location location;

  /// The enclosing loops, outermost first. Every loop counts up by one.
  Names loops;

  /// The rank among its siblings of each enclosing loop, and last of the statement itself.
  /// Statements share a loop where these agree up to that loop.
  std::vector<int> ranks;

  isl::set domain;  ///< A condition on the loops and the sizes.
  Access target;
  Expr value;

  /// The ranges that a front end knows. Unlike the domain, they stay put where another is empty.
  std::map<std::string, Range> declared_ranges;
  /// For a range that depends on another loop, what must not be negative.
  std::vector<Index> written_margins;
  /// An instance in which one of these is negative changes nothing, and need not run.
  std::vector<Index> mask;
  /// Narrows the domain in terms of the tiles around the statement, where no box can say that.
  isl::set part = poly::always();

  /// The extents of its loops before they were skewed, which tell its work better than the new
  /// ones.
  std::vector<Index> unskewed_extents;

  /// The value is `condition ? new : old`, and where that is false the target must not be touched.
  bool stores_conditionally = false;
  /// The condition is only on the store: the target exists, and may be read regardless.
  bool may_read_target = false;

  /// Its domain holds one point at most, though the loops' bounds may not show that.
  bool runs_once = false;

  /// In a register kernel, whether it runs in every step of the reductions, or in just one.
  enum class Turn : std::uint8_t { Every, First, Last };
  Turn turn = Turn::Every;

  Origin origin;

  /// Call this before the loops are skewed.
  void keep_extents();

  /// The target, then each distinct load.
  std::vector<Access> accesses() const;

  /// True for the statement that gives an accumulator its first value.
  bool is_initializer() const { return name.ends_with(kInitializerSuffix); }

  bool reads(const std::string& tensor) const;
  bool touches(const std::string& tensor) const { return target.tensor == tensor || reads(tensor); }

  /// The loops that the target ignores.
  Names ignored_loops() const;
  /// True when the value reads the element that it replaces.
  bool is_update() const { return contains(expr::loads(value), target); }

  /// The values of `loop` over the whole domain.
  Range range(const std::string& loop) const;

  /// The elements that `access` touches where `condition` holds, with the loops left as variables.
  static isl::set elements(const Access& access, const isl::set& condition);

  /// The elements that `access` touches over the whole domain.
  isl::set footprint(const Access& access) const;

  /// The instances that may make `access`: all, but for those that its guards rule out.
  isl::set instances_with(const Access& access) const;

  /// Grows `box`, which may start out without dimensions, to hold the footprint of `access`.
  void widen(std::vector<Range>& box, const Access& access) const;

  /// The same computation after each loop in `values` is replaced by an expression in other ones.
  /// Leaves `loops` and `ranks` to the caller.
  Statement substituted(const IndexValues& values) const;

  std::string text() const { return target.text() + " = " + expr::text(value); }
};

/// Why a statement's loops are not a box, or nothing where they are.
std::optional<std::string> why_not_rectangular(const Statement& statement);

/// The number of its loops that no equation ties to the others.
size_t dimensions_of(const Statement& statement);

/// The next free name for a statement that writes `tensor`: `C.1`, `C.2` and so on.
std::string name_statement(NameTable& names, const std::string& tensor);

/// The number of outer loops that both statements are in.
size_t shared_depth(const Statement& first, const Statement& second);

/// Ranks the statements in their order, where each shares this many loops with the one before it.
void assign_ranks(std::vector<Statement>& statements, const std::vector<size_t>& shared);

}  // namespace tilewright
