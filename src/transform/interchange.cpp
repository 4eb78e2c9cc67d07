#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void interchange(Kernel& kernel, OpPtr op, const Names& order) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  Names loops = only_statement(nest).loops;
  require_iterators(nest, order);
  auto next = order.begin();
  for (std::string& loop : loops) {
    if (contains(order, loop)) loop = *next++;
  }
  require_order(kernel, op,
                mapped(loops, [](const std::string& loop) { return Ordering{loop, true}; }),
                "this loop order");
  Nest::Parts parts = nest.parts();
  parts.statements.front().loops = loops;
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
