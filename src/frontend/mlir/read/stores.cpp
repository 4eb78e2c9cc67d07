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

// True where the margin is seen not to be negative, alone or by one of the guard's comparisons.
bool Reader::guard_implies(const Index& margin) const {
  for (Values open = {guard_}; !open.empty();) {
    const Value test = open.back();
    open.pop_back();
    if (test->kind != graph::Kind::Operator) continue;
    if (test->name == "&&") append(open, test->operands);
    const auto sides = graph::indices_of(test->operands);
    if (!sides || !contains(Names{"<", "<=", ">", ">="}, test->name)) continue;
    const Index lead = (sides->front() - sides->back()) * (test->name[0] == '>' ? 1 : -1);
    if (graph_.is_natural(margin - lead + (test->name.size() == 1 ? 1 : 0))) return true;
  }
  return graph_.is_natural(margin);
}

// Where the guard fails, the store keeps an element as it is. That must be one that exists.
void Reader::apply_guard(Definition& store) {
  Index trips = 1;
  for (const auto& [subscript, extent] :
       llvm::zip(store.subscripts, graph_.tensors.at(store.source).shape)) {
    if (subscript->kind == graph::Kind::Index && stays_inside(subscript->index, extent)) continue;
    if (const Index& at = subscript->index;
        subscript->kind == graph::Kind::Index && is_affine(at) && is_affine(extent))
      doubts_.push_back(
          {{at, extent}, keys_of(counters_), guard_implies(at) && guard_implies(extent - 1 - at)});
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
  for (const auto& [own, extent] : llvm::zip(subscripts, graph_.tensors.at(source).shape)) {
    if (guard_ && own->kind == graph::Kind::Index &&
        contains(known_outside_, Subscript{own->index, extent}))
      return target;
  }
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
