#pragma once

#include "frontend/c/state/lifting.h"

namespace tilewright::clang_c {

/// Knows what the region does with each C variable.
class Variables {
 public:
  explicit Variables(Lifting& lifting);

  /// True when the region or a function that it calls declares it.
  bool is_inner(Declaration variable) const;
  bool is_callees(Declaration variable) const;

  /// True when the region assigns or declares it.
  bool varies(Declaration variable) const;
  bool is_written(const Path& path) const;

  /// True for an integer or a pointer that varies, and that the lifter follows without memory.
  bool is_tracked(Declaration variable) const;

  /// Starts over with memory for the variable. Throws Error for a pointer, which cannot have any.
  [[noreturn]] void lose_track(Declaration variable, clang::SourceLocation at);

  /// True when `value` has no effect, and reads no variable that varies.
  bool is_invariant(const clang::Expr* value) const;

  /// The variables from outside that the region mentions, in order.
  const std::vector<Declaration>& outer() const { return outer_; }

  /// True for a global variable that a called function uses.
  bool is_shared(Declaration variable) const { return shared_.contains(variable); }

  Path path_of(Declaration variable) const;

  /// A name for a loop that `iterator` counts, which no loop around it has.
  std::string loop_name(Declaration iterator);

 private:
  void note_changes();

  Lifting& lifting_;
  std::set<Declaration> modified_;
  std::set<Declaration> shared_;
  std::vector<Declaration> outer_;
  std::map<std::string, std::string> loop_names_;
};

/// The whole number that a `const` variable, or a local one that nothing changes, is declared with.
std::optional<int64_t> constant_of(const Lifting& lifting, Declaration variable);

}  // namespace tilewright::clang_c
