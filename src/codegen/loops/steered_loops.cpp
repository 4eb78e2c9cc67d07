#include "codegen/loops/steered_loops.h"

#include "ir/core/conditions.h"
#include "support/error.h"

namespace tilewright::codegen {

c::Stmt loop_with_exit(const Scalars& scalars, const Exit& exit, const Range& range, c::Body body) {
  // Counted from its own start, a short row needs no pointers of its own.
  if (const Expr trips = exit.is_open ? exit.trips() : nullptr;
      trips && trips->kind == ExprKind::Binary && trips->name == "-" &&
      !expr::loads(trips->operands[1]).empty()) {
    const std::string at = NameTable(scalars.kernel.names).fresh(exit.loop + "_at");
    const c::Expr first = scalars.value(trips->operands[1]);
    body.insert(body.begin(),
                c::declare_index(c::variable(exit.loop), c::binary("-", c::variable(at), first)));
    return c::for_range(at, first, scalars.value(trips->operands[0]), std::move(body));
  }
  c::Expr goes_on = scalars.value(exit.goes_on);
  if (!exit.is_open)
    goes_on =
        c::binary("&&", c::binary("<", c::variable(exit.loop), scalars.index(range.end)), goes_on);
  return c::for_while(exit.loop, scalars.index(range.begin), goes_on, c::number(1),
                      std::move(body));
}

std::vector<Statement> before_exit(const Kernel& kernel, std::span<const Statement> statements,
                                   const Exit& exit) {
  return mapped(statements, [&](Statement own) {
    for (const Access& access : exit.is_open ? own.accesses() : std::vector<Access>{}) {
      if (step_of(kernel, access, exit.loop) != 0)
        fail_at(own.location,
                "'{}' would need an element for each iteration of a loop of unknown length",
                access.tensor);
    }
    if (own.stores_conditionally && conjuncts(own.value->operands[0]).size() == 1)
      own.stores_conditionally = false;
    own.value = assuming(own.value, {exit.value()});
    return own;
  });
}

c::Stmt count_in_bin(const Scalars& scalars, const Statement& statement, const Count& count) {
  const std::vector<Expr> facts = conjuncts(count.guard);
  Statement plain = statement;
  plain.value = expr::binary("+", statement.value->operands[0], assuming(count.amount, facts));
  const c::Body body = {c::declare_index(c::variable(statement.loops.back()),
                                         scalars.value(assuming(count.bin, facts))),
                        scalars.assignment(plain)};
  return count.guard ? c::if_then(scalars.value(count.guard), body) : c::block(body);
}

}  // namespace tilewright::codegen
