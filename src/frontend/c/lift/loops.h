#pragma once

#include "frontend/c/lift/values.h"

namespace tilewright::clang_c {

/// The parts of a `for`, `while` or `do` loop. All but the body may be null.
struct LoopSyntax {
  const clang::Stmt* whole = nullptr;
  const clang::Stmt* start = nullptr;
  const clang::Expr* test = nullptr;
  const clang::Expr* step = nullptr;
  const clang::Stmt* body = nullptr;

  static std::optional<LoopSyntax> of(const clang::Stmt* statement);
};

/// A loop as a counter that goes up by one.
struct Loop {
  /// A variable that every iteration moves equally far.
  struct Induction {
    Declaration variable = nullptr;
    Known start;
    Index advance;
    bool steps_in_another_type = false;  ///< The sum is converted back, and so may wrap.
  };

  std::string name;
  Index first;                       ///< The counter's first value.
  isl::set domain = poly::always();  ///< Where the body runs.
  isl::set tested = poly::always();  ///< Where the condition is evaluated.
  std::optional<Index> trips;        ///< Holds wherever it is not negative.
  bool carries_on = false;           ///< It moves a variable on from where earlier code left it.

  std::vector<Induction> inductions;  ///< The one that the loop counts comes first.
  std::vector<Declaration> changed;   ///< All variables that it assigns.

  /// For a loop over blocks of a run-time size, that size. The counter then takes every value.
  std::optional<Index> block;

  /// Where data may end it before its domain does, or where it is open and only data ends it.
  enum class End : std::uint8_t { Counted, Early, Open };
  End end = End::Counted;
};

/// Finds the counter behind a loop, and what each variable is in terms of it.
class Loops {
 public:
  Loops(Lifting& lifting, Variables& variables, Inputs& inputs, Indices& indices, Values& values)
      : lifting_(lifting),
        variables_(variables),
        inputs_(inputs),
        indices_(indices),
        values_(values) {}

  /// The part of the team's loop that stands for it, if any.
  const SharedLoop* share_of(const LoopSyntax& source) const;

  /// Assumes that the loop's start has run, unless it is shared. Leaves its violations with the
  /// indices.
  Loop lift(const LoopSyntax& source);

  /// Keeps what a declaration or a plain assignment sets, such as the start of a `while` loop.
  void follow(const clang::Stmt* code);

  /// Sets the variables to what they are after `count` iterations, and before the next test.
  /// `passes` says that this test passes.
  void set_variables(const Loop& loop, const std::optional<Index>& count, bool passes = false);

  /// Starts over without each induction that an iteration did not leave where `count` puts it.
  void confirm_inductions(const Loop& loop, const Index& count);

 private:
  using Advance = std::optional<Index>;

  Advance advance(Declaration variable, const clang::Stmt* code);
  Advance advance_in_passing(Declaration variable, const clang::Expr* test);

  Advance advance_by(const clang::Expr* change);
  Advance advance_in(Declaration variable, const LoopSyntax& inner);
  Advance per_iteration(Declaration variable, const LoopSyntax& source);
  void find_inductions(const LoopSyntax& source, Loop& loop);
  bool put_counter_first(const LoopSyntax& source, Loop& loop);
  bool may_end_by_data(const LoopSyntax& source) const;
  Loop opened(const LoopSyntax& source, Loop loop);
  void take_share(const SharedLoop& share, Loop& loop);
  isl::set counted_part(const LoopSyntax& source, const Expr& test, Loop& loop);
  void lift_long_steps(const LoopSyntax& source, Loop& loop);
  void find_start(const LoopSyntax& source, Loop& loop);
  /// Returns the values of the counter for which the test fails.
  isl::set find_domain(const LoopSyntax& source, Loop& loop);
  void find_trips(Loop& loop);

  Lifting& lifting_;
  Variables& variables_;
  Inputs& inputs_;
  Indices& indices_;
  Values& values_;
};

/// `condition`, with the counter `name` replaced by `value`, which may use it.
isl::set with_counter(const isl::set& condition, const std::string& name, const Index& value);

bool mentions(const clang::Stmt* code, Declaration variable);
bool changes(const clang::Stmt* code, Declaration variable);

/// True when a `continue` in `body` belongs to the loop around it.
bool continues(const clang::Stmt* body);
/// The same for a `break`.
bool breaks(const clang::Stmt* body);

}  // namespace tilewright::clang_c
