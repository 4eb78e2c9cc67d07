// Reads through views, and the tensors that hold what was read.
#include "frontend/mlir/graph/constants.h"
#include "frontend/mlir/graph/quotients.h"
#include "frontend/mlir/read/reader.h"
#include "ir/core/affine.h"
#include "ir/core/intervals.h"

namespace tilewright::from_mlir {
namespace {

bool is_plain_test(const Value& test) {
  if (test->kind != graph::Kind::Operator || test->name == "!=") return false;
  if (test->name == "!")
    return test->operands[0]->name != "==" && test->operands[0]->name != "&&" &&
           is_plain_test(test->operands[0]);
  if (test->name == "&&") return std::ranges::all_of(test->operands, is_plain_test);
  const auto sides = graph::indices_of(test->operands);
  return sides && std::ranges::all_of(*sides, is_linear);
}

}  // namespace

std::string Reader::tensor_of(const View& view) const {
  return view.cell ? cells_.at(*view.cell) : view.tensor;
}

bool Reader::is_whole(const View& view) const {
  const Shape& shape = graph_.tensors.at(tensor_of(view)).shape;
  return view.shape == shape && view.subscripts == View::of("", shape).subscripts;
}

Values Reader::in_tensor(const View& view, const Values& subscripts) {
  IndexValues indices;
  std::map<std::string, Value> data;
  for (size_t axis = 0; axis < subscripts.size(); ++axis) {
    const Value own = settled(subscripts[axis], Need::Subscript);
    if (own->kind == graph::Kind::Index) {
      indices[View::placeholder(axis).text()] = own->index;
    } else {
      data[View::placeholder(axis).text()] = own;
    }
  }
  return mapped(view.subscripts,
                [&](const Index& own) { return graph::with_data(own.substitute(indices), data); });
}

bool Reader::stays_inside(const Index& subscript, const Index& extent) const {
  if (!is_affine(subscript)) return false;
  if (contains(known_inside_, Subscript{subscript, extent})) return true;
  Intervals ranges = counters_;
  for (const graph::Iterator& own : body_.value_or(Iterators{})) ranges[own.name] = {0, own.extent};
  const Range values = tilewright::values_of(subscript, ranges);
  return graph_.is_natural(values.begin) && graph_.is_natural(extent - values.end);
}

// Any other subscript is tested where it is used, like one from data.
bool Reader::can_be_bounded(const Index& subscript, const Index& extent) const {
  if (guard_)
    return (is_affine(subscript) && is_plain_test(guard_)) || stays_inside(subscript, extent);
  Names iterators = mapped(body_.value_or(Iterators{}), &graph::Iterator::name);
  append(iterators, keys_of(counters_));
  return std::ranges::none_of(graph::quotients_in(subscript), [&](const Index::Factor* own) {
    return moves(own->operands[1], iterators);
  });
}

Values Reader::with_data_marked(const std::string& tensor, Values subscripts) const {
  for (const auto& [subscript, extent] : llvm::zip(subscripts, graph_.tensors.at(tensor).shape)) {
    if (subscript->kind == graph::Kind::Index && !can_be_bounded(subscript->index, extent))
      subscript = graph::call("as_data", {subscript});
  }
  return subscripts;
}

Value Reader::element(const View& view, const Values& subscripts) {
  const std::string tensor = tensor_of(view);
  if (splats_.contains(tensor)) return splats_.at(tensor);
  Values at = in_tensor(view, subscripts);
  if (lists_.contains(tensor)) {
    const int64_t place =
        graph::constant_of(at.front()).value_or(graph::Number{.integer = -1}).integer;
    if (place >= 0 && place < std::ssize(lists_.at(tensor))) return lists_.at(tensor)[place];
  }
  const Value load = graph_.element(tensor, with_data_marked(tensor, at));
  const Value known = graph::known_element(graph_, load);
  return known ? known : load;
}

View Reader::with_plain_subscripts(const View& view) {
  return std::ranges::all_of(view.subscripts, is_affine) ? view : View::of(whole(view), view.shape);
}

View Reader::define(Type type, Definition definition, const Shape& shape) {
  definition.target = graph_.add("t", {type, shape});
  definition.location = source_.locate(op_->getLoc());
  definition.substitute({});
  block_->push_back(std::move(definition));
  return View::of(block_->back().target, shape);
}

View Reader::define(Type type, const Iterators& iterators, const Value& value) {
  return define(type, graph::equation("", iterators, value, {}),
                mapped(iterators, &graph::Iterator::extent));
}

View Reader::filled(Type type, const Shape& shape, const Value& value) {
  View view = define(type, graph::iterators_over(shape), value);
  if (value->operands.empty()) splats_[view.tensor] = value;
  return view;
}

std::string Reader::whole(const Binding& binding) {
  if (const Value* scalar = std::get_if<Value>(&binding)) {
    const bool is_all = (*scalar)->kind == graph::Kind::Load && (*scalar)->operands.empty() &&
                        !graph_.tensors.at((*scalar)->name).type.is_storage();
    return is_all ? (*scalar)->name : define((*scalar)->type, Iterators{}, *scalar).tensor;
  }
  const View& view = std::get<View>(binding);
  if (is_whole(view)) return tensor_of(view);
  const Iterators iterators = graph::iterators_over(view.shape);
  return define(type_of(view), iterators, element(view, graph::variables_of(iterators))).tensor;
}

View Reader::in_cell(const Binding& binding) {
  cells_.push_back(whole(binding));
  View view = View::of("", graph_.tensors.at(cells_.back()).shape);
  view.cell = cells_.size() - 1;
  return view;
}

View Reader::contents(const View& view) const {
  return {tensor_of(view), std::nullopt, view.shape, view.subscripts};
}

}  // namespace tilewright::from_mlir
