#include "transform/staging.h"

namespace tilewright::transform {
namespace {

// Where the nest's tile has an instance for some value of the `dropped` loops. Elsewhere, even a
// store that changes nothing would race with the tile that has one.
isl::set part_for(const Nest& nest, const Names& dropped) {
  const Statement& statement = nest.statements().front();
  const isl::set in_part = statement.domain.intersect(statement.part);
  const isl::set part =
      poly::always().is_subset(statement.part) ? statement.part : poly::exists(in_part, dropped);
  if (nest.is_rectangular() || !nest.has_affine_box()) return part;
  isl::set in_tile = in_part;
  isl::set unaware = poly::exists(in_part, dropped).intersect(nest.box_facts());
  for (const auto& [loop, span] : nest.parts().box) {
    isl::set& narrowed = contains(dropped, loop) ? in_tile : unaware;
    narrowed = narrowed.intersect(inside(Index::variable(loop), span.range));
  }
  in_tile = poly::exists(in_tile, dropped).coalesce();
  return unaware.is_subset(in_tile) ? part : in_tile;
}

}  // namespace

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
  parts.statements.front().part = part_for(nest, without(statement.loops, loops));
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
