#include "ir/analysis/operands.h"
#include "plan/analysis/skews.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

using Kind = Partition::Kind;

constexpr int64_t kMiddleExtent = 16;
// A wavefront waits at each tile, so it takes more work than a parallel loop to repay a thread.
constexpr int64_t kWaits = 64;

// The bytes that the nest keeps for each point of its space.
int64_t bytes_per_point(const Kernel& kernel, const Nest& nest, const Names& space) {
  std::map<std::string, int64_t> bytes;
  for (const Statement& statement : nest.statements()) {
    for (const Access& access : statement.accesses()) {
      if (access.subscripts.size() < space.size()) continue;
      const int64_t copies = access.subscripts.size() > space.size() ? 2 : 1;
      bytes[access.tensor] = copies * kernel.tensors.at(access.tensor).type.bytes();
    }
  }
  int64_t total = 0;
  for (const auto& [tensor, own] : bytes) total += own;
  return std::max<int64_t>(total, 1);
}

// Tiles whose data stays in a cache from one step to the next. `space` ends in the contiguous loop.
Cuts space_cuts(const Draft& draft, const Nest& nest, const Names& space, const Names& skewed) {
  const Statement& main = deepest(nest.statements());
  const int64_t bytes = bytes_per_point(draft.kernel(), nest, space);
  const int64_t lanes = draft.machine().vector_bytes / main.value->type.bytes();
  if (space.size() == 1)
    return {{space.front(), {Kind::Even, draft.machine().l1_bytes * 3 / 4 / bytes + 1}}};

  Index budget = draft.machine().l2_bytes / 2 / bytes;
  const auto extent = [&](const std::string& loop) { return max(main.range(loop).extent(), 1); };
  for (const std::string& loop : without(space, skewed)) budget = floor_div(budget, extent(loop));
  Cuts cuts;
  for (auto loop = skewed.rbegin(); loop != skewed.rend(); ++loop) {
    const bool is_row = *loop == space.back();
    const int64_t size =
        is_row ? draft.machine().blocks().row_bytes / main.value->type.bytes() : kMiddleExtent;
    const Index rest = max(budget, is_row ? 4 * lanes : 8);
    cuts.insert(cuts.begin(),
                {*loop, {Kind::Even, *loop == skewed.front() ? rest : size, is_row ? lanes : 1}});
    budget = floor_div(budget, min(extent(*loop), size));
  }
  return cuts;
}

}  // namespace

void plan_time_tiles(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  const Statement& main = deepest(nest->statements());
  const auto time = outer_loop(*nest);
  if (enclosure.is_blocked || !time || nest->kind(*time) == IteratorKind::Parallel) return;
  const Names space = in_memory_order(without(open_loops(*nest, main), {*time}),
                                      expr::load(main.value->type, main.target));

  Names loops = {*time};
  std::map<std::string, std::vector<Index>> values;
  for (const Statement& statement : nest->statements())
    values[statement.name] = {Index::variable(*time)};
  for (const std::string& loop : space) {
    const auto plane = find_skew(draft.kernel(), *nest, *time, loop);
    if (!plane) continue;
    loops.push_back(loop);
    for (const auto& [statement, value] : *plane) values[statement].push_back(value);
  }
  const Names skewed = without(loops, {*time});
  if (without(skewed, long_loops(*nest, main)) == skewed) return;

  const int64_t steps = space.size() == 1 ? 128 : 32;
  Cuts cuts = {{*time, {Kind::Spread, steps, 1, steps / 8}}};
  append(cuts, space_cuts(draft, *nest, space, skewed));
  draft.add_align({op}, loops, values);
  if (enclosure.on_threads) {
    draft.add_tile(op, cuts);
  } else {
    cuts[1].partition.kind = Kind::Spread;
    draft.add_wavefront(op, cuts, kWaits);
  }

  const Enclosure inside{
      .on_threads = true, .is_blocked = true, .in_cache = true, .is_repeated = true};
  if (draft.attempt([&] { plan_rows_in_flight(draft, op, inside); })) return;
  draft.add_tile(op, {{*time, {}}});
  plan_nests(draft, draft.add_distribute(op), inside);
}

}  // namespace tilewright::plan
