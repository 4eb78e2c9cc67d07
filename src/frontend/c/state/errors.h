#pragma once

#include "frontend/c/syntax/syntax.h"
#include "ir/core/statement.h"

namespace tilewright::clang_c {

/// The calls of a region that may set `errno`. See ir/analysis/errors.h.
class LibraryCalls {
 public:
  /// Marks `value`, which the source evaluates for `call` wherever `guard` holds.
  Expr note(const clang::CallExpr* call, const Expr& value, const Expr& guard);

  /// Dates the calls where their order matters. Throws a located Error where the statements would
  /// skip one that the source makes, or where the file looks at the exception flags.
  void settle(const Syntax& syntax, std::vector<Statement>& statements) const;

 private:
  struct Call {
    const clang::CallExpr* source;
    size_t tests;  // The tests on data that it stands under.
  };

  std::vector<Call> calls_;
};

}  // namespace tilewright::clang_c
