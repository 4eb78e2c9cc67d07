#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

void interchange(Kernel& kernel, const OpPtr& op, const Names& order) {
  const Nest& nest = as_nest(op);
  Names loops = only_statement(nest).loops;
  require_iterators(nest, order);
  auto next = order.begin();
  for (std::string& loop : loops) {
    if (contains(order, loop)) loop = *next++;
  }
  for (poly::Dependence dependence : nest.dependences()) {
    for (const std::string& loop : loops) {
      const poly::Dependence backwards = poly::with_decreasing(dependence, loop);
      if (!backwards.pairs.is_empty()) {
        fail("this loop order would change the result: {}", poly::describe(backwards));
      }
      dependence = poly::with_equal(dependence, loop);
    }
  }
  Nest::Parts parts = nest.parts();
  parts.statements.front().loops = loops;
  replace_op(kernel, op, {Nest::make(parts)});
}

}  // namespace tilewright::transform
