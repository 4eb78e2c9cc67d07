#pragma once

#include "ir/core/statement.h"

namespace tilewright::text {

/// An iterator of an equation. Its variable runs from zero.
struct Loop {
  std::string spelling;
  std::string name;
  Index extent;
  Index offset;  ///< What the user's iterator is, where the variable is zero.
  /// Where its range depends on other iterators, it only runs while none of these is negative.
  std::vector<Index> margins;

  Index variable() const { return Index::variable(name); }
  Index value() const { return variable() + offset; }
};

using Loops = std::vector<Loop>;

/// What holds in each iteration that uses a value.
struct Use {
  std::vector<Index> margins;  ///< None is negative.
  std::vector<Expr> conditions;
  bool is_written_once = false;  ///< No iteration can read what another has written.
};

}  // namespace tilewright::text
