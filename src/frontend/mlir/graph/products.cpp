#include "frontend/mlir/graph/products.h"

namespace tilewright::graph {

Values factors_of(const Definition& definition) {
  return filtered(definition.loads(), [&](const Value& load) {
    return std::ranges::any_of(definition.reductions,
                               [&](const Iterator& own) { return uses(load, own.name); });
  });
}

bool is_product(const Definition& definition) {
  const Values factors = factors_of(definition);
  return factors.size() > 1 && std::ranges::any_of(definition.iterators, [&](const Iterator& own) {
           return !std::ranges::all_of(factors,
                                       [&](const Value& load) { return uses(load, own.name); });
         });
}

Names weight_columns(const Graph& graph, const Definition& definition) {
  if (!is_product(definition)) return {};
  const Values factors = factors_of(definition);
  return filtered(mapped(definition.iterators, &Iterator::name), [&](const std::string& name) {
    const Values users = filtered(factors, [&](const Value& load) { return uses(load, name); });
    return !users.empty() && users.size() < factors.size() &&
           std::ranges::all_of(
               users, [&](const Value& own) { return graph.is_constant(own->name); });
  });
}

}  // namespace tilewright::graph
