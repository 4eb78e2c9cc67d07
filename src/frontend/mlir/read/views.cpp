// Reads and writes through views.
#include "frontend/mlir/graph/constants.h"
#include "frontend/mlir/graph/quotients.h"
#include "frontend/mlir/read/reader.h"
#include "ir/core/affine.h"
#include "ir/core/intervals.h"

namespace tilewright::from_mlir {
namespace {

Iterators placeholders_over(const Shape& shape) {
  Iterators all;
  for (const Index& extent : shape) all.push_back({View::placeholder(all.size()).text(), extent});
  return all;
}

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

View View::of(const std::string& tensor, const Shape& shape) {
  return {tensor, std::nullopt, shape,
          mapped(placeholders_over(shape), &graph::Iterator::variable)};
}

std::vector<Index> View::at(const std::vector<Index>& own) const {
  IndexValues values;
  for (const Index& subscript : own) values.emplace(placeholder(values.size()).text(), subscript);
  return mapped(subscripts, [&](const Index& subscript) { return subscript.substitute(values); });
}

View View::through(const Shape& other, const std::vector<Index>& own) const {
  return {tensor, cell, other, mapped(at(own), [&](const Index& subscript) {
            return graph::simplified(subscript, placeholders_over(other));
          })};
}

// Each group lists the dimensions of the shape with more of them that make one of the other.
View View::reshaped(const Shape& wanted, llvm::ArrayRef<mlir::ReassociationIndices> groups) const {
  std::vector<Index> own(shape.size());
  for (size_t group = 0; group < groups.size(); ++group) {
    if (wanted.size() > shape.size()) {
      for (const int64_t axis : groups[group])
        own[group] = own[group] * wanted[axis] + (wanted[axis] == 1 ? 0 : placeholder(axis));
      continue;
    }
    Index position = placeholder(group);
    for (const int64_t axis : llvm::reverse(groups[group])) {
      const Index extent = shape[axis] == 0 ? 1 : shape[axis];
      own[axis] = axis == groups[group].front() ? position : mod(position, extent);
      position = floor_div(position, extent);
    }
  }
  return through(wanted, own);
}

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
void Reader::apply_guard(Definition& store) const {
  Index trips = 1;
  for (const auto& [subscript, extent] :
       llvm::zip(store.subscripts, graph_.tensors.at(store.source).shape)) {
    if (subscript->kind == graph::Kind::Index && stays_inside(subscript->index, extent)) continue;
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

// The iterators of the slice, which has this rank, and where they lead in the whole.
std::pair<Iterators, Values> Reader::slice_of(mlir::OffsetSizeAndStrideOpInterface op,
                                              size_t rank) {
  const Shape sizes = sizes_of(op.getMixedSizes());
  // Dimensions of extent 1 are alike, so it does not matter which of them are dropped, but for
  // the place of the others.
  const auto slice = llvm::cast<mlir::ShapedType>(
      op->getNumOperands() > 1 && llvm::isa<mlir::ShapedType>(op->getOperand(1).getType())
          ? op->getOperand(0).getType()
          : op->getResult(0).getType());
  Iterators iterators;
  Values subscripts;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    subscripts.push_back(settled(scalar_of(op.getMixedOffsets()[axis]), Need::Subscript));
    if (op.getStaticSizes()[axis] == 1 &&
        (iterators.size() == rank || slice.getDimSize(iterators.size()) != 1))
      continue;
    iterators.push_back({fmt::format("d{}", iterators.size()), sizes[axis]});
    const Value step = graph::binary("*", graph::index_value(iterators.back().variable()),
                                     scalar_of(op.getMixedStrides()[axis]));
    subscripts.back() = settled(graph::binary("+", subscripts.back(), step), Need::Subscript);
  }
  return {iterators, subscripts};
}

View Reader::slice(mlir::Operation* op, const View& source, size_t rank) {
  const auto [iterators, subscripts] =
      slice_of(llvm::cast<mlir::OffsetSizeAndStrideOpInterface>(op), rank);
  const auto indices = graph::indices_of(subscripts);
  if (!indices && source.cell) refuse(op, " with an offset or a stride that comes from data");
  if (!indices) return define(type_of(source), iterators, element(source, subscripts));
  IndexValues places;
  for (const graph::Iterator& own : iterators)
    places.emplace(own.name, View::placeholder(places.size()));
  return source.through(mapped(iterators, &graph::Iterator::extent),
                        mapped(*indices, [&](const Index& own) { return own.substitute(places); }));
}

View Reader::insert_slice(mlir::Operation* op, const View& source, const View& target) {
  const auto [iterators, subscripts] =
      slice_of(llvm::cast<mlir::OffsetSizeAndStrideOpInterface>(op), source.shape.size());
  for (const auto& [iterator, extent] : llvm::zip(iterators, source.shape))
    require_equal(iterator.extent, extent);
  return update(target, iterators, subscripts, element(source, graph::variables_of(iterators)));
}

}  // namespace tilewright::from_mlir
