#include "ir/core/affine.h"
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

// A pivot's row and column for each step of a block, on threads. Others' columns lie in the lanes.
void plan_panel(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  constexpr int64_t kRowVectors = 16;
  constexpr int64_t kStagedVectors = 4;
  const NestPtr nest = draft.nest(op);
  const Access target = deepest(nest->statements()).target;
  const Names parallel = parallel_loops(*nest);
  if (parallel.empty()) return;
  const std::string& loop = parallel.front();
  const bool is_staged = is_strided(draft.kernel(), target, loop);
  const int64_t lanes =
      draft.machine().vector_bytes / draft.kernel().tensors.at(target.tensor).type.bytes();
  const Cuts cuts = {
      {loop, {Partition::Kind::Even, (is_staged ? kStagedVectors : kRowVectors) * lanes, lanes}}};
  if (enclosure.on_threads) {
    draft.add_tile(op, cuts);
  } else {
    draft.add_shares(op, cuts);
  }
  draft.try_steps([&] {
    if (is_staged) draft.add(step::Stage{op, target.tensor, loop});
    draft.add(step::Vectorize{op, loop});
  });
}

}  // namespace

// Outside the rows and columns of a block's pivots, all its steps are one product.
void plan_pivot_blocks(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  constexpr int64_t kPivots = 64;
  const NestPtr nest = draft.nest(op);
  const Names open = open_loops(*nest);
  if (nest->statements().size() != 1 || open.size() != 3 || enclosure.is_blocked ||
      !has_product(*nest) || nest->statements().front().target.uses(open[0]))
    return;
  const Statement& statement = nest->statements().front();
  const Names inner = without(open, {open[0]});
  const auto points =
      mapped(inner, [&](const auto& loop) { return pivot_of(statement, inner, loop); });
  if (!points[0] || !points[1]) return;
  draft.add_tile(op, {{open[0], {Partition::Kind::Even, kPivots}}});
  for (size_t level = 0; level < inner.size(); ++level)
    draft.add(step::Isolate{op, inner[level], points[level].value_or(0), true});
  draft.add(step::Snapshot{op, statement.target.tensor});
  for (const std::string& piece : draft.add_distribute(op)) {
    if (draft.nest(piece)->statements().size() == 1) {
      plan_nest(draft, piece, enclosure);
    } else {
      plan_panel(draft, piece, enclosure);
    }
  }
}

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
