#include "support/error.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// True where the other loops decide the value of `loop`, and nothing but bounds mentions it.
bool only_counts_blocks(const Statement& statement, const std::string& loop) {
  const isl::set twice =
      statement.domain.intersect(poly::renamed(statement.domain, loop, "#other"));
  return !statement.target.uses(loop) && !expr::uses(statement.value, loop) &&
         twice.is_disjoint(less(Index::variable(loop), Index::variable("#other")));
}

}  // namespace

void untile(Kernel& kernel, OpPtr op, const Names& loops) {
  op = without_initializers(kernel, op);
  const Nest& nest = as_nest(op);
  if (!nest.parts().box.empty() || nest.registers().is_set())
    refuse(Reason::Form, "untile must come before tile, unroll and vectorize");
  std::vector<Statement> statements = nest.statements();
  std::vector<size_t> shared = {0};
  for (size_t index = 1; index < statements.size(); ++index) {
    const Statement& statement = statements[index];
    const auto depth = static_cast<ptrdiff_t>(shared_depth(statements[index - 1], statement));
    shared.push_back(
        without({statement.loops.begin(), statement.loops.begin() + depth}, loops).size());
  }
  for (const std::string& loop : loops) {
    if (std::ranges::none_of(statements,
                             [&](const Statement& own) { return contains(own.loops, loop); }))
      refuse(Reason::Form, "this op has no loop '{}'", loop);
    for (Statement& statement : statements) {
      if (!contains(statement.loops, loop)) continue;
      if (!only_counts_blocks(statement, loop))
        refuse(Reason::Form, "for {}, the loop '{}' does more than count blocks", statement.name,
               loop);
      statement.domain = poly::exists(statement.domain, {loop}).coalesce();
      const isl::set dense = isl::manage(isl_set_remove_divs(statement.domain.copy()));
      if (dense.is_equal(statement.domain)) statement.domain = dense.coalesce();
      std::erase(statement.loops, loop);
      std::erase_if(statement.origin.loops,
                    [&](const auto& entry) { return entry.second.uses(loop); });
    }
  }
  assign_ranks(statements, shared);
  require_places(kernel, nest, places_of(statements), "the order without blocks");
  replace_op(kernel, op, Nest::make({.statements = statements}));
}

}  // namespace tilewright::transform
