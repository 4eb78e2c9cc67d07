#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

// Within one iteration of the outer loop, all inner ones move alike. So no order changes.
void skew(Kernel& kernel, OpPtr op, const std::string& iterator, const std::string& by,
          int64_t factor) {
  op = with_iterators(kernel, op, {iterator, by});
  Nest::Parts parts = as_nest(op).parts();
  if (parts.box.contains(iterator) || parts.registers.is_set()) {
    refuse(Reason::Form, "'{}' must be skewed before it is tiled, split, unrolled or vectorized",
           iterator);
  }
  for (Statement& statement : parts.statements) {
    if (position_of(statement.loops, by) > position_of(statement.loops, iterator)) {
      refuse(Reason::Form, "'{}' can only be skewed by a loop around it, and '{}' is inside it",
             iterator, by);
    }
    statement.keep_extents();
    statement = statement.substituted(
        {{iterator, Index::variable(iterator) - Index::variable(by) * factor}});
  }
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
