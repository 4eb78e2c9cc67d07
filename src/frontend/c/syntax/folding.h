#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// Tells which values a compiler could work out from one function and those that it calls, once it
/// has unrolled their loops.
class Folding {
 public:
  explicit Folding(const clang::FunctionDecl* function);

  bool may_be_known(const clang::Expr* value) const;

  /// The one value of arithmetic on literals and on variables that keep their first value.
  std::optional<double> constant(const clang::Expr* value, int levels = 8) const;

  /// True where all that `value` reads keeps its first value.
  bool is_steady(const clang::Expr* value) const;

 private:
  /// A value is of the last kind that any of its operands has.
  enum class Kind : std::uint8_t { Literal, Known, Data };

  struct Assignment {
    const clang::Expr* value;  ///< Null for `++` and `--`.
    bool is_update;
  };

  using Assignments = std::multimap<const clang::ValueDecl*, Assignment>;

  void note(const clang::Stmt* node, std::vector<const clang::Stmt*>& bodies);
  void note_comparison(const clang::Stmt* node);
  Kind kind_of(const clang::Stmt* value) const;
  Kind kind_of_object(const clang::ValueDecl* object) const;
  bool may_hold_constant(const Assignments& all, const clang::ValueDecl* target) const;
  Kind kind_of_call(const clang::CallExpr* call) const;

  const clang::FunctionDecl* function_;
  Assignments assigned_;                        // To variables and members.
  Assignments stored_;                          // Through pointers.
  std::set<const clang::ValueDecl*> compared_;  // For equality with a constant.
  mutable std::map<const clang::Decl*, Kind> kinds_;
};

}  // namespace tilewright::clang_c
