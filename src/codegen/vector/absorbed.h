#pragma once

#include "codegen/tree/unit.h"
#include "codegen/vector/vectors.h"

namespace tilewright::codegen {

/// What a register kernel does to a block of results before its reductions and after them.
class Absorbed {
 public:
  /// `whole` is the nest with what it has absorbed. The kernel runs the loops in `inner` between
  /// its start and its finish. `vectors` has no lanes in a scalar kernel.
  Absorbed(Unit& unit, const Nest& whole, const Vectors& vectors, Names inner);

  /// The condition under which this tile takes the first or the last step. Null where it always
  /// does.
  Expr takes(Statement::Turn turn) const;
  bool has(Statement::Turn turn) const;

  c::Expr first_value() const;

  /// Runs the last statements on the finished result `sum`, and stores what is needed later.
  c::Body finish(const c::Expr& sum) const;

 private:
  using Held = std::map<std::string, c::Expr>;

  c::Expr value_of(const Statement& statement, const Held& held) const;
  bool is_needed_later(const std::string& tensor) const;

  Unit& unit_;
  const Nest& whole_;
  const Statement& main_;
  const Vectors& vectors_;
  Names inner_;
};

/// The floats that only absorbed statements use. They must wait in memory, or gcc would keep them
/// in registers and spill a sum instead.
std::vector<Scalar> parked_scalars(const Kernel& kernel, const Nest& whole);

}  // namespace tilewright::codegen
