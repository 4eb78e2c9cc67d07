// Updates that spread a tensor out over a constant.
#include "frontend/mlir/graph/passes.h"

namespace tilewright::graph {
namespace {

// Null unless each subscript is a constant, or steps evenly with an iterator of its own.
Value spread_value(const Definition& update, const Iterators& all, const Value& between) {
  const auto subscripts = indices_of(update.subscripts);
  if (!subscripts || !nodes_of(update.value, Kind::Running).empty()) return nullptr;
  Value is_inside = integer(kTruth, 1);
  const auto require = [&](const char* op, const Index& left, const Index& right) {
    is_inside = binary("&&", is_inside, binary(op, index_value(left), index_value(right)));
  };
  IndexValues values;
  for (size_t axis = 0; axis < all.size(); ++axis) {
    const Index& subscript = (*subscripts)[axis];
    const int64_t first = subscript.offset();
    const auto own = std::ranges::find_if(
        update.iterators, [&](const Iterator& iterator) { return subscript.uses(iterator.name); });
    if (own == update.iterators.end()) return nullptr;
    const int64_t step = subscript.step(own->name).constant().value_or(0);
    const Index last = (own->extent - 1) * step + first;
    const int64_t margin = (all[axis].extent - 1 - last).constant().value_or(-1);
    if (step < 1 || first < 0 || margin < 0 || subscript != own->variable() * step + first)
      return nullptr;
    const Index place = all[axis].variable();
    if (!values.emplace(own->name, floor_div(place - first, step)).second) return nullptr;
    if (first > 0) require(">=", place, first);
    if (margin > 0) require("<=", place, last);
    if (step > 1) require("==", mod(place, step), first % step);
  }
  if (values.size() != update.iterators.size()) return nullptr;
  Value value = branch(is_inside, substituted(update.value, values), between);
  return hides_bounds(value) ? nullptr : value;
}

}  // namespace

void define_spreads(Graph& graph) {
  std::map<std::string, Value> constants;
  for (Definition& own : graph.body) {
    if (own.is_elementwise() && constant_of(own.value)) constants[own.target] = own.value;
    if (own.form != Form::Update || !constants.contains(own.source) ||
        own.value->kind != Kind::Load)
      continue;
    const Iterators all = iterators_over(graph.tensors.at(own.target).shape);
    if (const Value value = spread_value(own, all, constants.at(own.source)))
      own = equation(own.target, all, value, own.location);
  }
}

}  // namespace tilewright::graph
