#include "ir/analysis/affine.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

// The iteration of `loop` that writes what all the others read, as a function of the loops around.
std::optional<Index> pivot_of(const Statement& statement, const Names& open,
                              const std::string& loop) {
  for (const Access& access : expr::loads(statement.value)) {
    if (access.tensor != statement.target.tensor) continue;
    for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
      const Index& written = statement.target.subscripts[dimension];
      const Index step = written.step(loop);
      Index point = Index::variable(loop) + (access.subscripts[dimension] - written) * step;
      if ((step == 1 || step == -1) && without(open, point.variables()) == open) return point;
    }
  }
  return std::nullopt;
}

}  // namespace

void plan_pivots(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  if (nest->statements().size() != 1) return;
  const Statement& statement = nest->statements().front();
  const Names open = open_loops(*nest);
  bool is_cut = false;
  for (const std::string& loop : open) {
    const auto point = nest->kind(loop) == IteratorKind::Sequential
                           ? pivot_of(statement, open, loop)
                           : std::nullopt;
    if (!point) return;
    const Index value = Index::variable(loop);
    if (statement.domain.is_subset(equal(value, *point)) ||
        statement.domain.is_disjoint(equal(value, *point)))
      return;
    draft.add(step::Isolate{op, loop, *point});
    is_cut = true;
  }
  if (is_cut) plan_nests(draft, draft.add_distribute(op), enclosure);
}

}  // namespace tilewright::plan
