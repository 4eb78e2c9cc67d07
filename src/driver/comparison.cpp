#include "driver/comparison.h"

#include "ir/analysis/contraction.h"
#include "ir/core/conditions.h"
#include "plan/cost/estimate.h"

namespace tilewright::driver {
namespace {

bool accepts(const Kernel& kernel, const plan::Calls& call) {
  const auto holds = [&](const Index& margin) {
    return plan::evaluate(margin, call.values)[0] >= 0;
  };
  return holds(kernel.applies) && holds(kernel.pays) &&
         (has_products(kernel) || holds(Index::variable(kThreads) - kernel.least_threads)) &&
         plan::count_work(work_of(kernel.body), call.values)[0] >=
             static_cast<double>(kernel.least_work);
}

bool tests_data(const Kernel& kernel) {
  return std::ranges::any_of(statements_in(kernel.body), [](const Statement& statement) {
    return std::ranges::any_of(expr::nodes(statement.value), [&](const Expr& node) {
      return node->kind == ExprKind::Select && !has_only_tests(node->operands[0]) &&
             (statement.stores_conditionally ||
              contains(mapped(expr::nodes(node), &ExprNode::kind), ExprKind::Call));
    });
  });
}

// Gives each candidate that is meant for this call a copy of `estimate`, with its own time.
void add_estimates(const Kernel& source, const Contenders& contenders, const plan::Calls& call,
                   Candidate::Estimate estimate, std::vector<Candidate>& candidates) {
  const auto& [machine, plans] = contenders;
  bool is_taken = false;
  for (size_t index = 0; index < candidates.size(); ++index) {
    const bool is_source = index == plans.size();
    const Kernel& kernel = is_source ? source : plans[index].kernel;
    if (plan::evaluate(kernel.applies, call.values)[0] < 0) continue;
    estimate.runs = !is_taken && (is_source || (plans[index].is_chosen && accepts(kernel, call)));
    is_taken = is_taken || estimate.runs;
    const plan::Stage stage = is_source ? plan::Stage::Source : plan::Stage::Finished;
    estimate.seconds =
        plan::estimate(kernel, machine, call, stage).cycles[0] / machine.costs().gigahertz * 1e-9;
    candidates[index].estimates.push_back(estimate);
  }
}

}  // namespace

Comparison compare(const Kernel& source, const Contenders& contenders, const Sizes& sizes) {
  Comparison comparison;
  for (const plan::Plan& own : contenders.plans)
    comparison.candidates.push_back({own.name, own.is_chosen});
  if (source.has_original_loops) comparison.candidates.push_back({"the source"});
  const bool has_densities = source.has_original_loops && tests_data(source);
  for (const int threads : {1, 2}) {
    for (const int density : has_densities ? std::vector{1, 100} : std::vector{100}) {
      const plan::Calls call = plan::call_with(source, sizes, threads, density);
      for (const Index& extent : plan::main_extents(source)) {
        for (const std::string& size : extent.variables())
          comparison.sizes[size] = static_cast<int64_t>(call.values.at(size)[0]);
      }
      add_estimates(source, contenders, call,
                    {threads, has_densities ? std::optional(density) : std::nullopt},
                    comparison.candidates);
    }
  }
  return comparison;
}

}  // namespace tilewright::driver
