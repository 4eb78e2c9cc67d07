#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// Guesses how much work code does in one run of the file, where each loop of unknown length has a
/// hundred iterations.
class Weights {
 public:
  Weights(const Syntax& syntax, const std::vector<const clang::FunctionDecl*>& functions);

  /// The nests of the functions that it calls count as their own.
  double of(const clang::FunctionDecl* function, const clang::Stmt* code);

 private:
  using Visit = std::function<void(const clang::Stmt*, double times)>;

  void walk(const clang::Stmt* root, double times, const Visit& visit) const;
  double calls_of(const clang::FunctionDecl* function);

  const Syntax& syntax_;
  std::multimap<const clang::FunctionDecl*, std::pair<const clang::FunctionDecl*, double>> callers_;
  std::map<const clang::FunctionDecl*, double> calls_;
  std::map<const clang::Stmt*, double> runs_;  // Of each statement, in one call of its function.
};

}  // namespace tilewright::clang_c
