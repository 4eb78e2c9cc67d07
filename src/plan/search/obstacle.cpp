#include "plan/search/obstacle.h"

#include "plan/analysis/shape.h"

namespace tilewright::plan {
namespace {

std::string reason(const Statement& statement, bool has_others) {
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
  const bool is_temporary = statement.target.subscripts.empty() && !statement.is_update();
  if (!loops.empty() && !is_temporary && has(IteratorKind::Parallel) == loops.end()) {
    return "every iteration updates the same element, in an order that must be kept; allow another "
           "with --reassociate";
  }
  if (!has_others) return "tiles would run it just as the C compiler does";
  return "dependences tie this statement to the others in its loops, and the C compiler vectorizes "
         "what is left; give independent work loops of its own";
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
    throw NothingToGain(fmt::format(
        "it runs fewer than {} statement instances, which is too few to gain from tiles", least));
  }
}

bool shares_main_work(const Kernel& kernel) {
  const size_t depth = dimensions_of(deepest(statements_in(kernel.body)));
  bool has_threads = false;
  for_each_node(kernel.body, [&](const Node& node) {
    const TiledLoop* loop = node.loop();
    if (loop == nullptr || !loop->threads) return;
    for (const Statement& own : statements_in(loop->body))
      has_threads = has_threads || dimensions_of(own) >= depth;
  });
  return has_threads;
}

NothingToGain obstacle_in(const Kernel& kernel) {
  const std::vector<Statement> statements = statements_in(kernel.body);
  const Statement& main = deepest(statements);
  return NothingToGain(reason(main, statements.size() > 1), main.location);
}

}  // namespace tilewright::plan
