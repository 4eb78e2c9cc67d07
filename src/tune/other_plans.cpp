#include "ir/kernel/arguments.h"
#include "plan/search/planner.h"
#include "tune/alternatives.h"

namespace tilewright::harness {

size_t variant_for(const std::vector<Schedule>& variants, const IndexValues& sizes) {
  IndexValues known = sizes;
  known.try_emplace("density", 100);
  const auto holds = [&](const Schedule& own) {
    return !own.condition || read_margin(*own.condition, known).offset() >= 0;
  };
  return static_cast<size_t>(std::ranges::find_if(variants, holds) - variants.begin());
}

std::vector<Alternative> other_plans(const Kernel& kernel, const Machine& machine,
                                     const IndexValues& sizes) {
  std::vector<Alternative> alternatives;
  const auto add = [&](const std::string& change, int tier,
                       const std::function<void(Machine&)>& edit) {
    Machine other = machine;
    edit(other);
    alternatives.push_back({change, tier, [&kernel, other, sizes] {
                              std::vector<Schedule> variants;
                              poly::within_budget([&] {
                                variants = mapped(
                                    plan::chosen_plans(kernel, plan::compare_plans(kernel, other)),
                                    &plan::Plan::schedule);
                              });
                              return variants.at(variant_for(variants, sizes));
                            }});
  };
  add("the planner's schedule", 0, [](Machine&) {});
  add("the second best register block", 0, [](Machine& own) { own.choices.register_rank = 1; });
  add("tiles for twice the L2 cache", 0, [](Machine& own) { own.l2_bytes *= 2; });
  add("tiles for half the L2 cache", 0, [](Machine& own) { own.l2_bytes /= 2; });
  add("no fusion", 0, [](Machine& own) { own.choices.fuses = false; });
  add("no inlining", 0, [](Machine& own) { own.choices.inlines = false; });
  add("another loop in the lanes", 0, [](Machine& own) { own.choices.vectorizes_rows = true; });
  add("the third best register block", 1, [](Machine& own) { own.choices.register_rank = 2; });
  add("tiles for half the L1 cache", 1, [](Machine& own) { own.l1_bytes /= 2; });
  add("tiles for twice the L1 cache", 1, [](Machine& own) { own.l1_bytes *= 2; });
  add("the fourth best register block", 2, [](Machine& own) { own.choices.register_rank = 3; });
  if (machine.vector_bytes > 32)
    add("narrower vectors", 2, [](Machine& own) { own.vector_bytes /= 2; });
  return alternatives;
}

}  // namespace tilewright::harness
