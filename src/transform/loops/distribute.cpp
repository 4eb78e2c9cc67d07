#include "support/error.h"
#include "support/graph.h"
#include "transform/legality.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// True when both statements are in one loop called `name`, or both touch a tensor called so.
bool share(const Statement& first, const Statement& second, const std::string& name) {
  return position_of(first.loops, name) < shared_depth(first, second) ||
         (first.touches(name) && second.touches(name));
}

}  // namespace

void distribute(Kernel& kernel, const OpPtr& op, const Names& kept) {
  const Nest& nest = as_nest(op);
  const std::vector<Statement>& statements = nest.statements();
  Edges edges = mapped(binding_dependences(kernel, nest), [](const poly::Dependence& dependence) {
    return std::pair(dependence.source.statement, dependence.sink.statement);
  });
  for (const std::string& name : kept) {
    if (std::ranges::none_of(statements,
                             [&](const Statement& own) { return share(own, own, name); }))
      refuse(Reason::Form, "'{}' is no loop or array of this op", name);
    for (size_t first = 0; first < statements.size(); ++first) {
      for (size_t second = 0; second < statements.size(); ++second) {
        if (share(statements[first], statements[second], name)) edges.emplace_back(first, second);
      }
    }
  }

  const std::vector<Node> pieces =
      mapped(ordered_components(statements.size(), edges), [&](const std::vector<size_t>& members) {
        Nest::Parts parts = nest.parts();
        parts.statements = mapped(members, [&](size_t index) { return statements[index]; });
        return Node{Nest::make(parts)};
      });
  if (pieces.size() > 1) replace_op(kernel, op, pieces);
}

}  // namespace tilewright::transform
