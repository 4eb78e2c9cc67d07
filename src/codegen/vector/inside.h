#pragma once

#include "codegen/tree/scalars.h"

namespace tilewright::codegen {

/// The values of a loop that lie away from its borders.
struct Inside {
  std::optional<c::Expr> begin;
  std::optional<c::Expr> end;
  std::optional<c::Expr> exists;  ///< False where the whole row is a border.

  /// Leaves out where `margin` is negative. Assumes that it moves by a constant.
  void narrow(const Index& margin, const std::string& loop, const Scalars& scalars);

  /// Declares `first` and `last` as its bounds within the range from `at` to `stop`.
  c::Body declare(const c::Expr& first, const c::Expr& last, const c::Expr& at,
                  const c::Expr& stop) const;
};

}  // namespace tilewright::codegen
