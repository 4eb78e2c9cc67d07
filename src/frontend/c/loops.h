#pragma once

#include "frontend/c/indices.h"

namespace tilewright::clang_c {

/// A `for` loop as a counter that goes up by one.
struct Loop {
  const clang::VarDecl* iterator = nullptr;
  std::string name;
  isl::set domain;  ///< Where the body runs.
  isl::set tested;  ///< Where the condition is evaluated.
  Hazards at_start;
  Hazards at_test;
};

/// Lifts the header, and leaves the iterator's value in `variables` for the body.
Loop lift_loop(const Syntax& syntax, const clang::ForStmt* source, const Names& enclosing,
               Variables& variables, Indices& indices);

}  // namespace tilewright::clang_c
