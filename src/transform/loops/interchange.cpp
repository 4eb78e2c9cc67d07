#include "support/error.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void interchange(Kernel& kernel, OpPtr op, const Names& order) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  Names loops = nest.statements().front().loops;
  for (const Statement& statement : nest.statements()) {
    if (statement.loops != loops ||
        shared_depth(statement, nest.statements().front()) < loops.size())
      refuse(Reason::Form, "the statements {} are not all in the same loops; distribute them first",
             nest.text());
  }
  if (nest.registers().is_loop) refuse(Reason::Form, "interchange must come before vectorize");
  require_iterators(nest, order);
  auto next = order.begin();
  for (std::string& loop : loops) {
    if (contains(order, loop)) loop = *next++;
  }
  require_order(kernel, op,
                mapped(loops, [](const std::string& loop) { return Ordering{loop, true}; }),
                "this loop order");
  Nest::Parts parts = nest.parts();
  for (Statement& statement : parts.statements) statement.loops = loops;
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
