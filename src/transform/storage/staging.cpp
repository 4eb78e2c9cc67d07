#include "transform/storage/staging.h"

namespace tilewright::transform {

Access buffer_over(Kernel& kernel, Block& block, const Nest& nest, const Names& loops,
                   const std::string& wanted, Type type) {
  const Tensor buffer{kernel.names.fresh(wanted), type, type.c_name(),
                      mapped(loops, [&](const std::string& loop) {
                        const Span span = nest.span(loop);
                        return Tensor::Dimension{span.range.begin, span.capacity};
                      })};
  kernel.tensors[buffer.name] = buffer;
  block.buffers.push_back({buffer.name});
  return {buffer.name, mapped(loops, Index::variable)};
}

Nest::Parts nest_over(const Nest& nest, const Names& loops, const std::string& name,
                      const Assignment& assignment) {
  const Statement& statement = nest.statements().front();
  Nest::Parts parts;
  parts.statements.push_back({name, statement.location, loops, std::vector<int>(loops.size() + 1),
                              poly::exists(statement.domain, without(statement.loops, loops)),
                              assignment.target, assignment.value, statement.declared_ranges});
  if (!poly::always().is_subset(statement.part)) {
    parts.statements.front().part =
        poly::exists(statement.domain.intersect(statement.part), without(statement.loops, loops));
  }
  for (const std::string& loop : loops) {
    if (!nest.parts().box.contains(loop)) {
      // Another loop's tile may narrow this one.
      const Range range = nest.span(statement, loop).range;
      isl::set& part = parts.statements.front().part;
      if (range != statement.range(loop))
        part = part.intersect(inside(Index::variable(loop), range));
      continue;
    }
    parts.box[loop] = nest.parts().box.at(loop);
    parts.whole[loop] = nest.parts().whole.at(loop);
  }
  return parts;
}

}  // namespace tilewright::transform
