// Constants, and the ops of the `tensor` dialect.
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include "frontend/mlir/graph/arithmetic.h"
#include "frontend/mlir/graph/constants.h"
#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {
namespace {

namespace tensor = mlir::tensor;
namespace memref = mlir::memref;

Shape static_shape(mlir::Type type) {
  const auto extents = llvm::cast<mlir::ShapedType>(type).getShape();
  return {extents.begin(), extents.end()};
}

Index product_of(const Shape& shape) {
  Index product = 1;
  for (const Index& extent : shape) product = product * extent;
  return product;
}

// The one group that joins all dimensions.
std::vector<mlir::ReassociationIndices> all_in_one(size_t rank) {
  if (rank == 0) return {};
  return {llvm::to_vector<2>(llvm::seq<int64_t>(0, static_cast<int64_t>(rank)))};
}

// The part of `parts` that a position lies in, where each ends at its place in `ends`.
Value chosen(const Index& position, const Shape& ends, const Values& parts, size_t first,
             size_t last) {
  if (first == last) return parts[first];
  const size_t middle = (first + last) / 2;
  return graph::branch(
      graph::binary("<", graph::index_value(position), graph::index_value(ends[middle])),
      chosen(position, ends, parts, first, middle),
      chosen(position, ends, parts, middle + 1, last));
}

}  // namespace

View Reader::constant(mlir::Attribute attribute) {
  const auto elements = llvm::dyn_cast<mlir::ElementsAttr>(attribute);
  if (!elements) refuse(op_, " with such a value");
  graph::Tensor tensor{element_type(elements.getType()), static_shape(elements.getType())};
  const auto dense = llvm::dyn_cast<mlir::DenseIntOrFPElementsAttr>(attribute);
  auto resource = llvm::dyn_cast<mlir::DenseResourceElementsAttr>(attribute);
  if (tensor.count() == 0) return filled(tensor.type, tensor.shape, graph::integer(tensor.type, 0));
  if (dense && dense.isSplat())
    return filled(tensor.type, tensor.shape, number_of(dense.getSplatValue<mlir::Attribute>()));
  if (dense && tensor.type == graph::kTruth) {
    graph::set_bytes(tensor, {dense.value_begin<bool>(), dense.value_end<bool>()});
  } else if (dense || resource) {
    const llvm::ArrayRef<char> bytes = dense ? dense.getRawData() : resource.getData();
    const Index wanted = product_of(tensor.shape) * graph::element_bytes(tensor.type);
    if (wanted != std::ssize(bytes))
      fail("this constant needs {} bytes, and the file has {} for it", wanted.text(), bytes.size());
    tensor.bytes = {bytes.data(), bytes.size()};
  } else {
    refuse(op_, " that is not dense");
  }
  return View::of(graph_.add("w", tensor), tensor.shape);
}

View Reader::surrounded(const View& source, const Shape& low, const Iterators& iterators,
                        const Value& value) {
  Values inner;
  Value is_inside = graph::integer(graph::kTruth, 1);
  for (const auto& [iterator, first, extent] : llvm::zip(iterators, low, source.shape)) {
    inner.push_back(graph::index_value(iterator.variable() - first));
    is_inside = graph::binary("&&", is_inside, compared(">=", inner.back(), graph::index_value(0)));
    is_inside =
        graph::binary("&&", is_inside, compared("<", inner.back(), graph::index_value(extent)));
  }
  return define(type_of(source), iterators,
                graph::branch(is_inside, element(with_plain_subscripts(source), inner), value));
}

View Reader::pad(mlir::Operation* op) {
  auto pad = llvm::cast<tensor::PadOp>(op);
  const View source = view_of(pad.getSource());
  Definition definition{.form = graph::Form::Pad,
                        .low = sizes_of(pad.getMixedLowPad()),
                        .high = sizes_of(pad.getMixedHighPad())};
  Shape shape;
  for (const auto& [low, extent, high] : llvm::zip(definition.low, source.shape, definition.high))
    shape.push_back(low + extent + high);
  const Iterators iterators = graph::iterators_over(shape);
  definition.value = read_body(pad.getRegion(), iterators, graph::variables_of(iterators)).front();
  const auto moves = [&](const graph::Iterator& own) {
    return graph::uses(definition.value, own.name);
  };
  const auto crops = [](const Index& own) { return own.constant().value_or(0) < 0; };
  View padded;
  if (std::ranges::none_of(iterators, moves) && graph::can_fill(definition.value) &&
      std::ranges::none_of(definition.low, crops) && std::ranges::none_of(definition.high, crops)) {
    definition.source = whole(source);
    if (pad.getNofold()) definition.arguments = {"nofold = true"};
    padded = define(type_of(source), definition, shape);
  } else {
    padded = surrounded(source, definition.low, iterators, definition.value);
  }
  function_.payloads[op] = {{padded.tensor}, iterators, {tensor_of(source)}};
  return padded;
}

View Reader::concatenated(mlir::Operation* op) {
  const size_t along = llvm::cast<tensor::ConcatOp>(op).getDim();
  View first = view_of(op->getOperand(0));
  Iterators iterators = graph::iterators_over(first.shape);
  const Index position = iterators[along].variable();
  Index end;
  Shape ends;
  Values parts;
  for (const mlir::Value operand : op->getOperands()) {
    const View part = view_of(operand);
    for (size_t axis = 0; axis < part.shape.size(); ++axis) {
      if (axis != along) require_equal(first.shape[axis], part.shape[axis]);
    }
    if (part.shape[along] == 0) continue;
    Values subscripts = graph::variables_of(iterators);
    subscripts[along] = graph::index_value(position - end);
    parts.push_back(element(with_plain_subscripts(part), subscripts));
    end = ends.emplace_back(end + part.shape[along]);
  }
  if (parts.empty()) return first;
  iterators[along].extent = end;
  return define(type_of(first), iterators, chosen(position, ends, parts, 0, parts.size() - 1));
}

View Reader::gathered(mlir::Operation* op) {
  auto gather = llvm::cast<tensor::GatherOp>(op);
  const View source = view_of(gather.getSource());
  const View indices = view_of(gather.getIndices());
  const bool keeps_units =
      gather.getType().getRank() + 1 == std::ssize(indices.shape) + std::ssize(source.shape);
  Iterators iterators = graph::iterators_over({indices.shape.begin(), indices.shape.end() - 1});
  Values place = graph::variables_of(iterators);
  place.emplace_back();
  Values subscripts;
  for (int64_t axis = 0; axis < std::ssize(source.shape); ++axis) {
    const bool is_picked = contains(gather.getGatherDims(), axis);
    if (!is_picked || keeps_units)
      iterators.push_back(
          {fmt::format("d{}", iterators.size()), is_picked ? 1 : source.shape[axis]});
    place.back() =
        graph::index_value(static_cast<int64_t>(position_of(gather.getGatherDims(), axis)));
    subscripts.push_back(is_picked ? graph::converted(graph::kLong, element(indices, place))
                                   : graph::index_value(iterators.back().variable()));
  }
  return define(type_of(source), iterators, element(source, subscripts));
}

View Reader::reshaped(mlir::Operation* op) {
  const View source = view_of(op->getOperand(0));
  const auto groups = [&] {
    int64_t next = 0;
    return mapped(op->getAttrOfType<mlir::ArrayAttr>("reassociation"), [&](mlir::Attribute group) {
      mlir::ReassociationIndices axes;
      for (const auto axis : llvm::cast<mlir::ArrayAttr>(group).getAsRange<mlir::IntegerAttr>()) {
        // MLIR's verifier looks at just the low 32 bits.
        if (axis.getInt() != next) refuse(op, " with dimensions out of order");
        axes.push_back(next++);
      }
      return axes;
    });
  };
  const auto joined_extents = [&](const Shape& shape) {
    return mapped(groups(), [&](const mlir::ReassociationIndices& group) {
      return product_of(mapped(group, [&](int64_t axis) { return shape[axis]; }));
    });
  };
  if (llvm::isa<tensor::CollapseShapeOp, memref::CollapseShapeOp>(op))
    return source.reshaped(joined_extents(source.shape), groups());
  const auto type = llvm::cast<mlir::ShapedType>(op->getResult(0).getType());
  if (!type.hasRank()) refuse(op, " to an unknown rank");
  Shape shape;
  if (!llvm::isa<tensor::ReshapeOp, memref::ReshapeOp>(op)) {
    auto next = op->operand_begin();
    for (const int64_t extent :
         op->getAttrOfType<mlir::DenseI64ArrayAttr>("static_output_shape").asArrayRef())
      shape.push_back(mlir::ShapedType::isDynamic(extent) ? size_of(scalar_of(*++next)) : extent);
    for (const auto& [given, own] : llvm::zip(joined_extents(shape), source.shape))
      require_equal(given, own);
    return source.reshaped(shape, groups());
  }
  for (int64_t axis = 0; axis < type.getRank(); ++axis) {
    shape.push_back(type.isDynamicDim(axis)
                        ? size_of(element(view_of(op->getOperand(1)), {graph::index_value(axis)}))
                        : type.getDimSize(axis));
  }
  require_equal(product_of(source.shape), product_of(shape));
  return source.reshaped({product_of(shape)}, all_in_one(source.shape.size()))
      .reshaped(shape, all_in_one(shape.size()));
}

// What tensors and memrefs have in common.
bool Reader::read_shaping(mlir::Operation* op) {
  const auto source = [&] { return view_of(op->getOperand(0)); };
  const auto give = [&](const Binding& binding) {
    bind(op->getResult(0), binding);
    return true;
  };
  if (llvm::isa<tensor::CastOp, memref::CastOp, memref::MemorySpaceCastOp,
                memref::AssumeAlignmentOp>(op))
    return give(source());
  if (llvm::isa<tensor::RankOp, memref::RankOp>(op))
    return give(graph::index_value(std::ssize(source().shape)));
  if (llvm::isa<tensor::DimOp, memref::DimOp>(op)) {
    const int64_t axis = size_of(scalar_of(op->getOperand(1))).constant().value_or(-1);
    if (axis < 0 || axis >= std::ssize(source().shape)) refuse(op, " of an unknown dimension");
    return give(graph::index_value(source().shape[axis]));
  }
  if (llvm::isa<tensor::ExtractSliceOp, memref::SubViewOp>(op))
    return give(
        slice(op, source(), llvm::cast<mlir::ShapedType>(op->getResult(0).getType()).getRank()));
  if (llvm::isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp,
                memref::CollapseShapeOp, memref::ExpandShapeOp, memref::ReshapeOp>(op))
    return give(reshaped(op));
  if (!llvm::isa<tensor::ExtractOp, memref::LoadOp>(op)) return false;
  const Value value = element(source(), scalars_of(op->getOperands().drop_front()));
  return give(body_ || value->kind != graph::Kind::Load ? value : snapshot(value));
}

bool Reader::read_tensor(mlir::Operation* op) {
  if (op->getNumResults() != 1 || !llvm::isa<mlir::TensorType>(op->getResult(0).getType()))
    return false;
  const mlir::Type result = op->getResult(0).getType();
  const Type type = element_type(result);
  const mlir::ValueRange operands = op->getOperands();
  View view;
  if (auto own = llvm::dyn_cast<mlir::arith::ConstantOp>(op)) {
    view = constant(own.getValue());
  } else if (llvm::isa<tensor::EmptyOp>(op)) {
    view = filled(type, shape_of(result, operands), graph::integer(type, 0));
  } else if (llvm::isa<tensor::SplatOp>(op)) {
    view = filled(type, shape_of(result, operands.drop_front()), scalar_of(operands[0]));
  } else if (llvm::isa<tensor::GenerateOp>(op)) {
    const Iterators iterators = graph::iterators_over(shape_of(result, operands));
    view = define(type, iterators,
                  read_body(op->getRegion(0), iterators, graph::variables_of(iterators)).front());
  } else if (llvm::isa<tensor::FromElementsOp>(op)) {
    Values elements = scalars_of(operands);
    const Iterators place = graph::iterators_over({std::ssize(elements)});
    Shape ends;
    while (ends.size() < elements.size()) ends.emplace_back(std::ssize(ends) + 1);
    view =
        define(type, place,
               elements.empty() ? graph::integer(type, 0)
                                : chosen(place[0].variable(), ends, elements, 0, ends.size() - 1));
    lists_[view.tensor] = std::move(elements);
    view = view.reshaped(static_shape(result), all_in_one(static_shape(result).size()));
  } else if (llvm::isa<tensor::InsertOp>(op)) {
    view = update(view_of(operands[1]), {}, scalars_of(operands.drop_front(2)),
                  scalar_of(operands[0]));
  } else if (llvm::isa<tensor::InsertSliceOp>(op)) {
    view = insert_slice(op, view_of(operands[0]), view_of(operands[1]));
  } else if (llvm::isa<tensor::PadOp>(op)) {
    view = pad(op);
  } else if (llvm::isa<tensor::ConcatOp>(op)) {
    view = concatenated(op);
  } else if (llvm::isa<tensor::GatherOp>(op)) {
    view = gathered(op);
  } else {
    return false;
  }
  bind(op->getResult(0), view);
  return true;
}

}  // namespace tilewright::from_mlir
