#pragma once

#include "frontend/c/syntax.h"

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
  bool is_data(const clang::Stmt* value, std::set<const clang::Decl*>& seen) const;
  bool is_data(const clang::VarDecl* variable, std::set<const clang::Decl*>& seen) const;

  const clang::FunctionDecl* function_;
  std::multimap<const clang::VarDecl*, const clang::Expr*> assigned_;
};

}  // namespace tilewright::clang_c
