#include "ir/analysis/operands.h"
#include "plan/analysis/skews.h"
#include "plan/strategies/strategies.h"

namespace tilewright::plan {
namespace {

using Kind = Partition::Kind;

constexpr int64_t kSteps = 32;
constexpr int64_t kMiddleExtent = 16;
// A wavefront waits at each tile, so it takes more work than a parallel loop to repay a thread.
constexpr int64_t kWaitsInTime = 64;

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

// The loops of a nest that repeats a sweep, and their values once no dependence runs backwards.
struct Sweeps {
  std::string time;
  Names space;   // In memory's order.
  Names skewed;  // Those of `space` that can be tiled.
  std::map<std::string, std::vector<Index>> values;

  Names loops() const {
    Names all = {time};
    append(all, skewed);
    return all;
  }
};

std::optional<Sweeps> sweeps_of(const Draft& draft, const Nest& nest, const Enclosure& enclosure) {
  const Statement& main = deepest(nest.statements());
  const auto time = outer_loop(nest);
  if (enclosure.is_blocked || !time || nest.kind(*time) == IteratorKind::Parallel)
    return std::nullopt;
  Sweeps sweeps{*time, in_memory_order(without(open_loops(nest, main), {*time}),
                                       expr::load(main.value->type, main.target))};
  for (const Statement& statement : nest.statements())
    sweeps.values[statement.name] = {Index::variable(*time)};
  for (const std::string& loop : sweeps.space) {
    const auto plane = find_skew(draft.kernel(), nest, *time, loop);
    if (!plane) continue;
    sweeps.skewed.push_back(loop);
    for (const auto& [statement, value] : *plane) sweeps.values[statement].push_back(value);
  }
  if (without(sweeps.skewed, long_loops(nest, main)) == sweeps.skewed) return std::nullopt;
  return sweeps;
}

void add_time_tiles(Draft& draft, const std::string& op, Cuts cuts, const Enclosure& enclosure) {
  if (enclosure.on_threads) {
    draft.add_tile(op, cuts);
  } else {
    cuts[1].partition.kind = Kind::Spread;
    draft.add_wavefront(op, cuts, kWaitsInTime);
  }
}

// Where a tile holds a few whole columns, their elements lie a row apart. Its copy has them side by
// side, and a copy of each column that it reads of another matrix is a row.
void stage_panel(Draft& draft, const std::string& op, const Sweeps& sweeps) {
  const NestPtr nest = draft.nest(op);
  const Names whole = without(sweeps.space, sweeps.skewed);
  std::map<std::string, std::string> along;
  for (const Statement& statement : nest->statements()) {
    for (const Access& access : statement.accesses()) {
      if (access.uses(whole.back()) && is_strided(draft.kernel(), access, whole.back()) &&
          (!along.contains(access.tensor) || access.uses(sweeps.space.back())))
        along[access.tensor] =
            access.uses(sweeps.space.back()) ? sweeps.space.back() : whole.back();
    }
  }
  for (const auto& [tensor, loop] : along) draft.try_add(step::Stage{op, tensor, loop});
}

}  // namespace

void plan_diagonal_tiles(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  // A diagonal needs enough vectors to hide the wait for the one before.
  constexpr int64_t kVectors = 16;
  const NestPtr nest = draft.nest(op);
  const Statement& main = deepest(nest->statements());
  const Names open = open_loops(*nest, main);
  if (open.size() != 3 || nest->statements().size() != 1 || !has_recurrence(*nest, open[2])) return;
  const auto sweeps = sweeps_of(draft, *nest, enclosure);
  if (!sweeps || sweeps->space != Names{open[1], open[2]} || sweeps->skewed != Names{open[1]})
    return;

  const int64_t lanes = draft.machine().vector_bytes / main.value->type.bytes();
  draft.add_align({op}, sweeps->loops(), sweeps->values);
  add_time_tiles(draft, op,
                 {{open[0], {Kind::Spread, kSteps, 1, kSteps / 8}},
                  {open[1], {Kind::Even, kVectors * lanes, lanes}}},
                 enclosure);
  Draft one_step = draft;
  one_step.add_tile(op, one_at_a_time({open[0]}));
  const auto plane = find_skew(one_step.kernel(), *one_step.nest(op), open[1], open[2]);
  if (!plane) refuse(Reason::Dependence, "no diagonal is free of dependences");
  // Each row lags further than it must, so that what it reads of the one before has been stored.
  const Index row = Index::variable(open[1]);
  draft.add_align({op}, {open[0], open[2], open[1]},
                  {{main.name, {Index::variable(open[0]), plane->at(main.name) + row * 2, row}}});
  Names strided;
  for (const Access& access : draft.nest(op)->statements().front().accesses()) {
    if (is_strided(draft.kernel(), access, open[1])) add_once(strided, access.tensor);
  }
  for (const std::string& tensor : strided) draft.add(step::Stage{op, tensor, open[1]});
  draft.add(step::Vectorize{op, open[1]});
}

void plan_time_tiles(Draft& draft, const std::string& op, const Enclosure& enclosure) {
  const NestPtr nest = draft.nest(op);
  const auto sweeps = sweeps_of(draft, *nest, enclosure);
  if (!sweeps) return;
  const auto& [time, space, skewed, values] = *sweeps;

  const bool is_panel = space.size() > 1 && skewed == Names{space.back()};
  // With each step a tile drifts in all dimensions, so more of them leave less to reuse.
  int64_t steps = space.size() > 2 ? kSteps / 4 : kSteps;
  if (space.size() == 1 || is_panel) steps = 4 * kSteps;
  Cuts cuts = {{time, {Kind::Spread, steps, 1, steps / 8}}};
  append(cuts, space_cuts(draft, *nest, space, skewed));
  if (is_panel)
    cuts.back().partition.size =
        cuts.back().partition.divisor * draft.machine().blocks().sums_in_flight;
  draft.add_align({op}, sweeps->loops(), values);
  add_time_tiles(draft, op, cuts, enclosure);
  if (is_panel) stage_panel(draft, op, *sweeps);

  const Enclosure inside{
      .on_threads = true, .is_blocked = true, .in_cache = true, .is_repeated = true};
  if (draft.attempt([&] { plan_rows_in_flight(draft, op, inside); })) return;
  // Statements that take turns by rows find each other's results in L1.
  const bool takes_rows = nest->statements().size() > 1 && skewed.size() > 1 && skewed == space;
  draft.add_tile(op, one_at_a_time(takes_rows ? Names{time, space.front()} : Names{time}));
  plan_nests(draft, draft.add_distribute(op), inside);
}

}  // namespace tilewright::plan
