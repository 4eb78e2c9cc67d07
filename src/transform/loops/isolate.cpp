#include "ir/core/affine.h"
#include "ir/core/intervals.h"
#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {

// The point is the same throughout the loop, so its three parts run in the loop's own order.
void isolate(Kernel& kernel, const OpPtr& op, const std::string& iterator, const Index& at,
             bool in_tile) {
  const Nest& nest = as_nest(op);
  require_iterators(nest, {iterator});
  if (nest.registers().is_set())
    refuse(Reason::Form, "isolate must come before unroll and vectorize");
  if (!is_affine(at)) refuse(Reason::Form, "'{}' is not affine", at.text());
  const std::vector<Statement>& old = nest.statements();
  for (const Statement& statement : old) {
    const Names inner(std::ranges::find(statement.loops, iterator), statement.loops.end());
    if (without(inner, at.variables()) != inner)
      refuse(Reason::Form, "the point may depend only on the loops around '{}'", iterator);
  }

  Intervals tile;
  for (const auto& [loop, span] : in_tile ? nest.parts().box : Box{}) tile[loop] = span.range;
  const Range middle = values_of(at, tile);
  const Index value = Index::variable(iterator);
  Nest::Parts parts = nest.parts();
  parts.statements.clear();
  std::vector<size_t> shared;
  Names named;
  for (auto first = old.begin(); first != old.end();) {
    const size_t level = position_of(first->loops, iterator);
    const auto last = std::find_if(first, old.end(), [&](const Statement& other) {
      return shared_depth(*first, other) <= level;
    });
    for (const isl::set& side :
         {less(value, middle.begin), inside(value, middle), at_most(middle.end, value)}) {
      size_t limit = level;
      for (auto statement = first; statement != last; ++statement) {
        Statement piece = *statement;
        isl::set& narrowed = in_tile ? piece.part : piece.domain;
        narrowed = narrowed.intersect(side).coalesce();
        piece.declared_ranges.erase(iterator);
        if (piece.domain.is_disjoint(piece.part)) continue;
        if (contains(named, piece.name))
          piece.name = name_statement(kernel.names, piece.target.tensor);
        named.push_back(piece.name);
        shared.push_back(parts.statements.empty()
                             ? 0
                             : std::min(limit, shared_depth(parts.statements.back(), piece)));
        parts.statements.push_back(piece);
        limit = SIZE_MAX;
      }
    }
    first = last;
  }
  assign_ranks(parts.statements, shared);
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
