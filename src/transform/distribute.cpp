#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

using Reach = std::vector<std::vector<bool>>;

// reach[a][b] says that a chain of dependences leads from statement a to statement b.
Reach reachability(const Nest& nest) {
  const size_t count = nest.statements().size();
  Reach reach(count, std::vector<bool>(count));
  for (size_t index = 0; index < count; ++index) reach[index][index] = true;
  for (const poly::Dependence& dependence : nest.dependences()) {
    reach[dependence.source.statement][dependence.sink.statement] = true;
  }
  for (size_t via = 0; via < count; ++via) {
    for (size_t from = 0; from < count; ++from) {
      for (size_t to = 0; to < count; ++to) {
        if (reach[from][via] && reach[via][to]) reach[from][to] = true;
      }
    }
  }
  return reach;
}

}  // namespace

void distribute(Kernel& kernel, const OpPtr& op) {
  const Nest& nest = as_nest(op);
  const Reach reach = reachability(nest);
  std::vector<size_t> waiting;
  waiting.reserve(reach.size());
  for (size_t index = 0; index < reach.size(); ++index) waiting.push_back(index);

  std::vector<Node> pieces;
  while (!waiting.empty()) {
    // The first statement that waits for nothing outside its own cycle leads the next piece.
    const size_t leader = *std::ranges::find_if(waiting, [&](size_t candidate) {
      return std::ranges::all_of(waiting, [&](size_t other) {
        return !reach[other][candidate] || reach[candidate][other];
      });
    });
    const auto joins = [&](size_t other) { return reach[other][leader]; };
    Nest::Parts parts = nest.parts();
    parts.statements =
        mapped(filtered(waiting, joins), [&](size_t index) { return nest.statements()[index]; });
    pieces.push_back({Nest::make(parts)});
    std::erase_if(waiting, joins);
  }
  if (pieces.size() > 1) replace_op(kernel, op, pieces);
}

}  // namespace tilewright::transform
