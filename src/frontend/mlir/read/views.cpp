// Slices and reshapes, as other ways to subscript a tensor.
#include "frontend/mlir/graph/quotients.h"
#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {
namespace {

Iterators placeholders_over(const Shape& shape) {
  Iterators all;
  for (const Index& extent : shape) all.push_back({View::placeholder(all.size()).text(), extent});
  return all;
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
