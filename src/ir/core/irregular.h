#pragma once

#include "ir/core/statement.h"

// What data decides and isl cannot express: the element that is read, the end of a loop, and the
// bin that is counted. Each is a value in a statement whose accesses cover all that might happen.
namespace tilewright {

/// A read at `data + rest` elements from the start of an array, or zero where `guard` fails.
struct Gather {
  Expr array;  ///< The load of a tensor without dimensions, which stands for any of its elements.
  Expr data;
  Index rest;
  Expr guard;  ///< Null for none.

  static Gather of(const Expr& node);
  Expr value() const;
  const std::string& tensor() const { return array->access.tensor; }
};

/// Ends a loop at the first iteration in which `goes_on` fails. It is a part of the condition of
/// every statement in that loop.
struct Exit {
  std::string loop;
  Expr goes_on;
  /// Nothing else ends the loop. Its domain has kOpenTrips iterations, which stand for any number,
  /// since no subscript uses it.
  bool is_open = false;

  static constexpr int64_t kOpenTrips = 8;
  static std::optional<Exit> of(const Expr& node);
  Expr value() const;
  /// The number of iterations, where it is known as the loop starts. Else null.
  Expr trips() const;
};

std::vector<Exit> exits_in(const Expr& value);

/// `value` as it is while none of its loops has ended.
Expr without_exits(const Expr& value);

/// The exit of `loop` among the statement's conditions.
std::optional<Exit> exit_of(const Statement& statement, const std::string& loop);

/// `target += amount` where `guard` holds, for just the iteration `bin` of the innermost loop.
struct Count {
  Expr bin;
  Expr amount;
  Expr guard;  ///< Null for none.

  static std::optional<Count> of(const Statement& statement);
  /// What is added in each iteration of `loop`.
  Expr term(const std::string& loop) const;
};

bool has_gather(const Expr& value);
/// True where it has an exit or a count, and so must stay in plain loops.
bool steers_loops(const Expr& value);
bool is_irregular(const Statement& statement);

}  // namespace tilewright
