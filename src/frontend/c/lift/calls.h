#pragma once

#include "frontend/c/lift/values.h"
#include "frontend/c/syntax/folding.h"

namespace tilewright::clang_c {

/// Binds the arguments of calls to the file's functions. Lifts those calls that only give a value:
/// of C's library, and of functions without a loop.
class Calls {
 public:
  Calls(Lifting& lifting, const Variables& variables, Inputs& inputs, Values& values)
      : lifting_(lifting), variables_(variables), inputs_(inputs), values_(values) {}

  /// The called function, where the file defines it and its body may stand for the call.
  /// Null for the library's. Throws Error for any other.
  const clang::FunctionDecl* definition(const clang::CallExpr* call);

  /// True for a function that has no loop and writes nothing but its own scalars.
  static bool is_expression(const clang::FunctionDecl* function);

  static bool may_store(const clang::CallExpr* call);

  Expr from_library(const clang::CallExpr* call);

  /// The function's body as one expression.
  Known inlined(const clang::CallExpr* call, const clang::FunctionDecl* function);

  /// Gives each parameter its argument, and runs `body` with them.
  Known with_arguments(const clang::CallExpr* call, const clang::FunctionDecl* function,
                       bool is_expression, const std::function<Known()>& body);

 private:
  using Pending = std::vector<const clang::Stmt*>;

  Expr as_folded(const clang::CallExpr* call, const Expr& value);
  Expr made_ahead(const clang::CallExpr* call, const Expr& value);
  void require_no_hidden_constant(const Folding& folding, const clang::Expr* source, Expr operand);
  Known returned(Pending pending);
  void declare(const clang::Decl* declared);

  Lifting& lifting_;
  const Variables& variables_;
  Inputs& inputs_;
  Values& values_;
  std::vector<const clang::FunctionDecl*> active_;
};

}  // namespace tilewright::clang_c
