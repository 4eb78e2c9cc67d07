// Writes through views. Each gives a new tensor.
#include "frontend/mlir/read/reader.h"
#include "ir/core/affine.h"

namespace tilewright::from_mlir {

Value Reader::snapshot(const Value& value) {
  const Value zero = graph::integer(value->type, 0);
  const std::string tensor = whole(guard_ ? graph::branch(guard_, value, zero) : value);
  snapshots_[tensor] = value;
  return graph_.element(tensor, {});
}

// Of its own tensor, and through the snapshots that might be inlined.
bool Reader::reads_other_elements(const Definition& store) const {
  std::set<std::string> seen;
  for (Values open = store.loads(); !open.empty();) {
    const Value load = open.back();
    open.pop_back();
    if (load->name == store.source && !graph::same(load->operands, store.subscripts)) return true;
    if (snapshots_.contains(load->name) && seen.insert(load->name).second)
      append(open, graph::nodes_of(snapshots_.at(load->name), graph::Kind::Load));
  }
  return false;
}

// Where the guard fails, the store keeps an element as it is. That must be one that exists.
void Reader::apply_guard(Definition& store) {
  Index trips = 1;
  for (const auto& [subscript, extent] :
       llvm::zip(store.subscripts, graph_.tensors.at(store.source).shape)) {
    if (subscript->kind == graph::Kind::Index && stays_inside(subscript->index, extent)) continue;
    if (subscript->kind == graph::Kind::Index && is_affine(subscript->index) && is_affine(extent))
      doubtful_.emplace_back(Subscript{subscript->index, extent}, keys_of(counters_));
    const Value data = graph::call("as_data", {subscript});
    subscript = graph::branch(guard_, data, graph::integer(data->type, 0));
    trips = min(trips, extent);
  }
  store.value = graph::branch(guard_, store.value, graph::running(store.value->type));
  if (trips != 1) store.iterators = {{"d0", trips}};
}

View Reader::update(const View& target, const Iterators& iterators, Values subscripts,
                    const Value& value) {
  if (iterators.empty() && target.shape.empty() && is_whole(target)) {
    const Value chosen = guard_ ? graph::branch(guard_, value, element(target, {})) : value;
    return store(target, define(type_of(target), Iterators{}, chosen));
  }
  if (!target.cell && !is_whole(target))
    return update(View::of(whole(target), target.shape), iterators, subscripts, value);
  subscripts = in_tensor(target, subscripts);
  const std::string source = tensor_of(target);
  Definition definition{.form = graph::Form::Update,
                        .iterators = iterators,
                        .subscripts = guard_ ? subscripts : with_data_marked(source, subscripts),
                        .value = value,
                        .source = source};
  if (guard_) apply_guard(definition);
  // The language takes any store through data for one that may repeat, and so lets it read just
  // its own element.
  definition.may_repeat = iterators.empty() && !graph::indices_of(definition.subscripts) &&
                          reads_other_elements(definition);

  const View changed = define(type_of(target), definition, graph_.tensors.at(source).shape);
  if (target.cell) cells_[*target.cell] = changed.tensor;
  return target.cell ? target : changed;
}

View Reader::store(const View& target, const View& whole) {
  for (const auto& [left, right] : llvm::zip(target.shape, whole.shape)) require_equal(left, right);
  if (!target.cell) return whole;
  const Iterators iterators = graph::iterators_over(target.shape);
  const Values all = graph::variables_of(iterators);
  if (!is_whole(target)) return update(target, iterators, all, element(whole, all));
  cells_[*target.cell] = is_whole(whole) && whole.shape == target.shape
                             ? tensor_of(whole)
                             : define(type_of(target), iterators, element(whole, all)).tensor;
  return target;
}

}  // namespace tilewright::from_mlir
