#pragma once

#include "frontend/c/memory/indices.h"
#include "frontend/c/memory/tensors.h"

namespace tilewright::clang_c {

inline constexpr int kMaxLoopDepth = 16;

/// Collects a region's statements, in the order in which the source runs them.
class Stores {
 public:
  Stores(Lifting& lifting, Indices& indices, Assumptions& assumptions)
      : lifting_(lifting), indices_(indices), assumptions_(assumptions) {}

  /// The statement that comes next at the current place. It has no name yet.
  Statement next(const Access& target, Expr value, clang::SourceLocation at);

  /// Stores where the current guard holds.
  void add(const Access& target, Expr value, clang::SourceLocation at);

  /// Removes the last statement if it has just given `target` a value that reads no memory.
  /// Returns that value, or null.
  Expr take_back(const Access& target);

  /// Leaves room for statements that are known only after those that follow them.
  struct Gap {
    size_t index = 0;
    Statement next;
  };
  Gap leave_gap(clang::SourceLocation at);
  void fill(Gap& gap, const Access& target, Expr value);

  void in_loop(const std::string& name, const isl::set& domain, const std::function<void()>& body);

  /// Turns the violations that were found at the current depth into assumptions.
  void settle();

  /// Makes scalars of the local arrays that have only constant subscripts, and drops what is never
  /// read.
  void tidy(Tensors& tensors);

  std::vector<Statement>& statements() { return statements_; }

 private:
  void make_scalars(const std::string& array, Tensors& tensors);

  Lifting& lifting_;
  Indices& indices_;
  Assumptions& assumptions_;
  std::vector<int> position_ = {0};
  std::vector<Statement> statements_;
};

}  // namespace tilewright::clang_c
