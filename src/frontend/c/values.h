#pragma once

#include <map>

#include "frontend/c/indices.h"

namespace tilewright::clang_c {

/// Lifts the values that a region computes. Methods throw Error for one with a side effect.
class Values {
 public:
  Values(const Syntax& syntax, Variables& variables, Indices& indices, Pins& pins)
      : syntax_(syntax), variables_(variables), indices_(indices), pins_(pins) {}

  Expr value(const clang::Expr* source);

  /// What `target` holds.
  Expr read(const clang::Expr* target);

 private:
  Expr conversion(const clang::CastExpr* cast);
  Expr unary(const clang::UnaryOperator* operation);
  Expr call(const clang::CallExpr* call);
  Expr library_call(const clang::CallExpr* call, std::string name,
                    const std::vector<Expr>& arguments);
  Expr inlined(const clang::CallExpr* call, const clang::FunctionDecl* function,
               const std::vector<Expr>& arguments);
  Expr returned(std::vector<const clang::Stmt*> pending, const clang::CallExpr* call);

  const Syntax& syntax_;
  Variables& variables_;
  Indices& indices_;
  Pins& pins_;
  Descent::Counters counters_;

  /// The parameters and locals of the function that is being inlined, if one is.
  std::optional<std::map<const clang::VarDecl*, Expr>> locals_;
};

}  // namespace tilewright::clang_c
