#include "driver/comparison.h"

#include "ir/analysis/conditions.h"
#include "ir/analysis/contraction.h"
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

}  // namespace

Comparison compare(const Kernel& source, const Contenders& contenders, const Sizes& sizes) {
  const auto& [machine, plans] = contenders;
  Comparison comparison;
  for (const plan::Plan& own : plans) comparison.candidates.push_back({own.name, own.is_chosen});
  if (source.has_original_loops) comparison.candidates.push_back({"the source"});
  const bool has_densities = source.has_original_loops && tests_data(source);
  for (const int threads : {1, 2}) {
    for (const int density : has_densities ? std::vector{1, 100} : std::vector{100}) {
      const plan::Calls call = plan::call_with(source, sizes, threads, density);
      for (const Index& extent : plan::main_extents(source)) {
        for (const std::string& size : extent.variables())
          comparison.sizes[size] = static_cast<int64_t>(call.values.at(size)[0]);
      }
      bool is_taken = false;
      for (size_t index = 0; index < comparison.candidates.size(); ++index) {
        const bool is_source = index == plans.size();
        const Kernel& kernel = is_source ? source : plans[index].kernel;
        const bool is_right = is_source || plan::evaluate(kernel.applies, call.values)[0] >= 0;
        const bool runs =
            !is_taken && (is_source || (plans[index].is_chosen && accepts(kernel, call)));
        is_taken = is_taken || runs;
        if (!is_right) continue;
        const plan::Estimate estimate = plan::estimate(
            kernel, machine, call, is_source ? plan::Stage::Source : plan::Stage::Finished);
        comparison.candidates[index].estimates.push_back(
            {threads, has_densities ? std::optional(density) : std::nullopt,
             estimate.cycles[0] / machine.costs().gigahertz * 1e-9, runs});
      }
    }
  }
  return comparison;
}

}  // namespace tilewright::driver
