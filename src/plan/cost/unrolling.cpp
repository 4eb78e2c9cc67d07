#include "plan/cost/unrolling.h"

#include "ir/core/irregular.h"
#include "ir/lanes/recurrences.h"

namespace tilewright::plan {
namespace {

using Compiler = Machine::Compiler;

// Compilers run a short sum of integers in vectors too, where the loop around it just goes
// on adding.
bool is_row_of_block_sum(const Statement& sum, const std::vector<Statement>& all,
                         Compiler compiler) {
  if (sum.loops.size() < 2) return false;
  const std::string& row = sum.loops.back();
  const auto is_beside = [&](const Statement& own) {
    return shared_depth(sum, own) == sum.loops.size() - 1;
  };
  const auto is_along = [&](const Access& own) {
    return !own.uses(row) || own.subscripts.back().step(row) == 1;
  };
  // Clang first moves the loads of a fixed block out of the loops, and then sees only products.
  const auto is_fixed = [&](const Access& own) {
    return own.uses(row) && sum.loops.size() > 2 && !own.uses(sum.loops[sum.loops.size() - 3]);
  };
  if (compiler == Compiler::Clang && std::ranges::any_of(sum.accesses(), is_fixed) &&
      !contains(mapped(expr::nodes(sum.value), &ExprNode::name), "*"))
    return false;
  return sums_over(sum, row) && !sum.target.uses(sum.loops[sum.loops.size() - 2]) &&
         constant_trips(sum, row) >= kShortestRow && std::ranges::none_of(all, is_beside) &&
         std::ranges::all_of(sum.accesses(), is_along);
}

std::string innermost_kept(const Statement& statement, Compiler compiler) {
  const int64_t most_trips = compiler == Compiler::Gcc ? 16 : 32;
  constexpr int64_t kMostCopies = 50;
  int64_t copies = 1;
  for (auto loop = statement.loops.rbegin(); loop != statement.loops.rend(); ++loop) {
    const int64_t trips = constant_trips(statement, *loop);
    copies *= std::min(trips, kMostCopies + 1);
    if (trips > most_trips || copies > kMostCopies) return *loop;
  }
  return statement.loops.empty() ? "" : statement.loops.front();
}

}  // namespace

int64_t constant_trips(const Statement& statement, const std::string& loop) {
  if (exit_of(statement, loop)) return INT32_MAX;
  if (loop == statement.loops.back() && Count::of(statement)) return 1;
  return std::max<int64_t>(statement.range(loop).extent().constant().value_or(INT32_MAX), 0);
}

Names stepping_loops(const std::vector<Statement>& statements, Compiler compiler) {
  Names loops =
      mapped(statements, [&](const Statement& own) { return innermost_kept(own, compiler); });
  for (const Statement& sum : statements) {
    if (!is_row_of_block_sum(sum, statements, compiler)) continue;
    for (size_t own = 0; own < statements.size(); ++own) {
      if (statements[own].loops == sum.loops &&
          shared_depth(statements[own], sum) == sum.loops.size())
        loops[own] = sum.loops.back();
    }
  }
  return loops;
}

}  // namespace tilewright::plan
