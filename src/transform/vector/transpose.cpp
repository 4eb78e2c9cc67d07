#include "ir/lanes/squares.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void transpose(Kernel& kernel, const OpPtr& op, const Names& loops) {
  const Nest& nest = as_nest(op);
  require_iterators(nest, loops);
  if (nest.registers().is_set()) refuse(Reason::Form, "this op is unrolled or vectorized already");
  const Statement& first = nest.statements().front();
  if (loops.size() != 2 || !nest.is_rectangular() ||
      position_of(first.loops, loops[0]) + 1 != position_of(first.loops, loops[1]) ||
      shared_depth(first, nest.statements().back()) <= position_of(first.loops, loops[1]))
    refuse(Reason::Form, "transpose needs two loops of a box, one right inside the other");
  if (!nest.dependences().empty()) {
    refuse(Reason::Dependence, "these iterations cannot run side by side: {}",
           poly::describe(nest.dependences().front()));
  }
  Nest::Parts parts = nest.parts();
  parts.registers = {
      .vectorized = loops[1],
      .lanes = transposition_of(kernel, nest, nest.statements(), loops[0], loops[1]).side(),
      .is_loop = true,
      .is_outer = true,
      .joined = {loops[0]},
      .moves_squares = true};
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
