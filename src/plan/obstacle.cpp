#include "plan/obstacle.h"

#include "plan/shape.h"

namespace tilewright::plan {
namespace {

std::string reason(const Nest& nest, const Statement& statement) {
  if (const auto why = why_not_rectangular(statement)) {
    return fmt::format("this statement is not rectangular, since {}", *why);
  }
  const Nest alone({.statements = {statement}});
  const Names loops = open_loops(alone);
  const auto has = [&](IteratorKind kind) {
    return std::ranges::find_if(loops,
                                [&](const std::string& loop) { return alone.kind(loop) == kind; });
  };
  if (has(IteratorKind::Sequential) != loops.end()) {
    const std::string& loop = *has(IteratorKind::Sequential);
    if (const auto crossing = poly::first_crossing(alone.dependences(), loop)) {
      return fmt::format("the loop '{}' carries a dependence: {}", loop, poly::describe(*crossing));
    }
  }
  if (!loops.empty() && has(IteratorKind::Parallel) == loops.end()) {
    return "every iteration updates the same element, and splitting that sum would reorder it";
  }
  if (statement.is_update() && nest.statements().size() > 1) {
    return "dependences tie this update to the other statements in its loops";
  }
  return "no statement accumulates into an array along a loop of its own";
}

}  // namespace

void require_work(const Kernel& kernel, int64_t least) {
  double work = 0;
  for (const Volume& volume : work_of(kernel.body)) {
    double points = 1;
    for (const Index& extent : volume) {
      points *= static_cast<double>(std::max<int64_t>(extent.constant().value_or(least), 0));
    }
    work += points;
  }
  if (work < static_cast<double>(least)) {
    fail("it runs fewer than {} statement instances, which is too few to gain from tiles", least);
  }
}

Error obstacle_in(const Kernel& kernel) {
  std::shared_ptr<const Nest> owner;
  const Statement* deepest = nullptr;
  for (const OpPtr& op : ops_in(kernel.body)) {
    const auto nest = nest_or_null(op);
    for (const Statement& statement : nest->statements()) {
      if (deepest != nullptr && statement.loops.size() <= deepest->loops.size()) continue;
      owner = nest;
      deepest = &statement;
    }
  }
  if (deepest == nullptr) return Error("it holds no statement");
  return Error(reason(*owner, *deepest) + "; only rectangular contractions are optimized",
               deepest->location);
}

}  // namespace tilewright::plan
