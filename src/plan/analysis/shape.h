#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/kernel/kernel.h"
#include "target/machine.h"

namespace tilewright::plan {

/// The role of each loop of a one-statement nest, read off its accesses and dependences.
struct Shape {
  Names parallel;    ///< In the target's memory order.
  Names reductions;  ///< In the source's order, which must be kept.

  std::string vector;  ///< The parallel loop that runs along vector lanes.
  int lanes = 0;

  Names rows;     ///< Parallel loops that reuse a vector operand.
  Names columns;  ///< The vector loop, and the others that reuse only broadcast operands.
  Names batch;    ///< The remaining parallel loops, which reuse nothing.

  /// The operands that vary along a reduction, by whether they vary along the vector loop.
  std::vector<Expr> vector_operands;
  std::vector<Expr> broadcast_operands;

  /// True where loads are reused across iterations, which is what a register kernel gains from.
  bool is_contraction = false;

  bool is_product() const { return !rows.empty() && !reductions.empty(); }
};

/// The loops of `op` that can run more than once.
Names open_loops(const Op& op);

/// The same for one statement of a nest.
Names open_loops(const Nest& nest, const Statement& statement);

/// Those of them that are not known to be so short that a C compiler unrolls them whole.
Names long_loops(const Nest& nest, const Statement& statement);

/// The outermost open loop, where all statements share it.
std::optional<std::string> outer_loop(const Nest& nest);

/// True when the instances of a one-statement nest fill a box, once its closed loops are fixed.
bool is_box(const Nest& nest);

/// True when all results of a one-statement nest take the same steps of its reductions.
bool has_uniform_reductions(const Nest& nest, const Shape& shape);

/// True when the costliest statement accumulates what it loads along a loop of its own.
bool has_product(const Nest& nest);

/// The first statement with the most dimensions.
const Statement& deepest(const std::vector<Statement>& statements);

/// Gives nothing where a loop is sequential or none is parallel.
std::optional<Shape> shape_of(const Kernel& kernel, const Nest& nest, const Machine& machine);

/// True when `loop` steps through every load in `operand` that it moves by one element.
bool is_contiguous(const Kernel& kernel, const Expr& operand, const std::string& loop);

/// True for arithmetic in which an access runs along memory in none of the long loops, as one
/// member of an array of structs does. A C compiler's shuffles beat loads lane by lane there.
bool is_scattered(const Kernel& kernel, const Nest& nest);

/// The buffers in which the nest's deepest statements pass values within one iteration.
Names privatizable_buffers(const Kernel& kernel, const Nest& nest);

/// A sum whose terms are the results of a nest's deepest statement, itself a sum in a buffer.
struct OuterSum {
  Access total;
  Names loops;
};
std::optional<OuterSum> outer_sum(const Kernel& kernel, const Nest& nest);

/// True for a loop that is known to be as short as a filter's taps.
bool is_short(const Statement& statement, const std::string& loop);

}  // namespace tilewright::plan
