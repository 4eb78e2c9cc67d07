#include "transform/script/fixed_size.h"

#include "ir/ops/named.h"
#include "transform/site.h"

namespace tilewright::transform {

bool can_fix(const Kernel& kernel, const std::string& size) {
  const auto uses_it = [&](const Slice& slice) {
    return std::ranges::any_of(slice.ranges, [&](const Range& range) {
      return range.begin.uses(size) || range.end.uses(size);
    });
  };
  const auto allows = [&](const Node& node) {
    const OpPtr op = node.op();
    if (const NestPtr nest = nest_or_null(op))
      return nest->parts().box.empty() && !nest->registers().is_set();
    if (dynamic_cast<const NamedOp*>(op.get()) != nullptr) return true;
    return op && std::ranges::none_of(op->results(), uses_it) &&
           std::ranges::none_of(op->operands(), uses_it);
  };
  return contains(kernel.sizes, size) && !kernel.derived_sizes.contains(size) &&
         std::ranges::all_of(kernel.body.nodes, allows);
}

void fix_size(Kernel& kernel, const std::string& size, int64_t value) {
  const IndexValues known = {{size, value}};
  kernel.assumptions = kernel.assumptions.intersect(equal(Index::variable(size), value));
  for (auto& [name, tensor] : kernel.tensors) {
    for (auto& [origin, extent, stride] : tensor.dimensions) {
      extent = extent.substitute(known);
      if (stride) stride = stride->substitute(known);
    }
  }
  for (Node& node : kernel.body.nodes) {
    const NestPtr nest = nest_or_null(node.op());
    if (!nest) continue;
    Nest::Parts parts = nest->parts();
    for (Statement& statement : parts.statements) {
      statement = statement.substituted(known);
      for (auto& [loop, range] : statement.declared_ranges)
        range = {range.begin.substitute(known), range.end.substitute(known)};
    }
    node.content = Nest::make(parts);
  }
}

}  // namespace tilewright::transform
