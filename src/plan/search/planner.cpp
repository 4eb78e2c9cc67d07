#include "plan/search/planner.h"

#include "plan/search/obstacle.h"
#include "plan/search/variants.h"
#include "plan/strategies/clearing.h"
#include "plan/strategies/groups.h"
#include "plan/strategies/stages.h"
#include "plan/strategies/strategies.h"
#include "plan/strategies/temporaries.h"

namespace tilewright::plan {
namespace {

// A plan whose threads are its only gain starts where it has two.
void add_fallback(Draft& draft, const Kernel& original) {
  const bool has_only_threads = !draft.gains_on_one_thread();
  if (has_only_threads && (draft.keeps_loops() || suits_the_compiler(original))) {
    if (original.needs_threads)
      throw NothingToGain("its OpenMP pragma runs it on threads, and the C compiler does the rest");
    draft.need_work(2 * kStreamingGrain);
    require_work(original, draft.least_work());
  }
  draft.add(fmt::format("fallback(below = {}{})", draft.least_work(),
                        has_only_threads && draft.keeps_loops() ? ", threads = 2" : ""));
}

// A region has its own loops to fall back on, so it is left alone unless it can gain.
void plan_region(Draft& draft) {
  const Kernel original = draft.kernel();
  const bool is_requested = !original.requested_tiles.empty();
  if (!is_requested) require_work(original, draft.least_work());
  clear_the_way(draft);
  const auto plan_all = [&] {
    if (is_requested) {
      plan_requested_tiles(draft);
    } else {
      plan_nests(draft, mapped(ops_in(draft.kernel().body), name_of), {});
    }
  };
  const bool keeps_scalars = draft.attempt([&] {
    const Names buffers = expand_scalars(draft);
    if (buffers.empty()) return;
    plan_all();
    if (without(buffers, draft.kernel().body.buffer_names()) != buffers)
      fail("a temporary does not fit in a tile");
  });
  if (!keeps_scalars) {
    inline_scalars(draft);
    plan_all();
  }
  if (draft.gains() == 0) throw obstacle_in(original);
  if (original.needs_threads && !is_requested) require_threads(draft.kernel());
  add_fallback(draft, original);
}

// Consumers go first, and take along the producers that they can.
void plan_function(Draft& draft, bool has_many_rows) {
  const std::vector<OpPtr> ops = ops_in(draft.kernel().body);
  for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
    if (contains(mapped(draft.kernel().body.nodes, &Node::op), *op))
      plan_group(draft, *op, has_many_rows);
  }
}

Plan finished(Draft& draft) {
  absorb_prologues_and_epilogues(draft);
  return {{.kernel = draft.kernel().name, .steps = draft.steps(), .condition = draft.condition()},
          draft.kernel()};
}

}  // namespace

std::vector<Plan> plan(const Kernel& kernel, const Machine& machine) {
  Draft draft(kernel, machine);
  if (!kernel.is_function) {
    plan_region(draft);
    return {finished(draft)};
  }
  std::vector<Plan> plans;
  for (const std::string& size : unit_sizes(draft)) {
    Draft unit = draft;
    unit.apply_only_when(size + " == 1");
    merge_stages(unit);
    plan_function(unit, false);
    plans.push_back(finished(unit));
  }
  merge_stages(draft);
  if (const auto condition = chain_condition(draft)) {
    Draft chained = draft;
    chained.apply_only_when(*condition);
    plan_function(chained, true);
    plans.push_back(finished(chained));
  }
  plan_function(draft, false);
  plans.push_back(finished(draft));
  return plans;
}

}  // namespace tilewright::plan
