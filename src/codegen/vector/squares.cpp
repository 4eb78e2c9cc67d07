#include "codegen/vector/squares.h"

#include "ir/core/conditions.h"
#include "ir/lanes/squares.h"

namespace tilewright::codegen {

c::Stmt square_loops(Unit& unit, const Nest& nest, const Scalars& scalars, const c::Body& plain) {
  const Kernel& kernel = unit.kernel();
  const Transposition own =
      transposition_of(kernel, nest, nest.statements(), nest.registers().joined.front(),
                       nest.registers().vectorized);
  const int side = own.side();
  // A square's rows are taken in the order of the other side's addresses, so a rotation needs no
  // shuffle of its own.
  IndexValues corner;
  std::map<std::string, int64_t> directions;
  for (const auto& [access, loop] :
       {std::pair(own.target, own.along_target), {own.source, own.along_source}}) {
    directions[loop] = step_of(kernel, access, loop).offset() > 0 ? 1 : -1;
    corner[loop] = Index::variable(loop) + (directions[loop] > 0 ? 0 : side - 1);
  }
  std::vector<c::Expr> arguments;
  for (const auto& [access, loop] :
       {std::pair(own.target, own.along_source), {own.source, own.along_target}}) {
    const Index pitch = step_of(kernel, access, loop) * directions[loop] *
                        kernel.tensors.at(access.tensor).type.bytes();
    append(arguments, {c::unary("&", scalars.element(expr::substitute(access, corner))),
                       scalars.index(pitch)});
  }
  arguments.push_back(c::number(own.bytes));
  c::Body body = {
      c::evaluate(c::call(fmt::format("tw_move_square_u{}x{}", 128 / side, side), arguments))};

  // The last square of a row overlaps the one before it.
  Expr holds_a_square;
  for (const std::string& loop : {own.along_target, own.along_source}) {
    const Range range = nest.span(nest.statements().front(), loop).range;
    const std::string next = unit.local(loop + "_square");
    body.insert(body.begin(),
                c::declare_index(c::variable(loop),
                                 scalars.index(min(Index::variable(next), range.end - side))));
    body = {scalars.loop(next, range, body, side)};
    holds_a_square = conjunction(holds_a_square, test_of(range.extent() - side));
  }
  return c::if_then(scalars.value(holds_a_square),
                    unit.reach(nest.statements().back().name + ": squares", body), plain);
}

}  // namespace tilewright::codegen
