// The ops of the `linalg` dialect that have no body.
#include <mlir/Dialect/Linalg/IR/Linalg.h>

#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {

void Reader::read_blocks(mlir::Operation* op) {
  auto pack = llvm::dyn_cast<mlir::linalg::PackOp>(op);
  auto unpack = llvm::dyn_cast<mlir::linalg::UnPackOp>(op);
  View source = view_of(op->getOperand(0));
  const View target = view_of(op->getOperand(1));
  const Shape tiles = sizes_of(pack ? pack.getMixedTiles() : unpack.getMixedTiles());
  const auto dimensions = pack ? pack.getInnerDimsPos() : unpack.getInnerDimsPos();
  const auto order = pack ? pack.getOuterDimsPerm() : unpack.getOuterDimsPerm();
  const Shape& packed = pack ? target.shape : source.shape;
  for (const auto& [tile, extent] : llvm::zip(llvm::reverse(tiles), llvm::reverse(packed)))
    require_equal(tile, extent);
  Value fill = pack && pack.getPaddingValue() ? scalar_of(pack.getPaddingValue()) : nullptr;
  if (fill && !graph::can_fill(fill)) {
    Shape shape = source.shape;
    for (const auto& [axis, tile] : llvm::zip(dimensions, tiles))
      shape[axis] = ceil_div(shape[axis], tile) * tile;
    source = surrounded(source, Shape(shape.size(), 0), graph::iterators_over(shape),
                        std::exchange(fill, nullptr));
  }
  Definition definition{.form = graph::Form::Blocks,
                        .source = whole(source),
                        .text = pack ? "pack" : "unpack",
                        .arguments = {fmt::format("dims = [{}]", fmt::join(dimensions, ", "))}};
  if (pack)
    definition.arguments.push_back(
        fmt::format("tiles = [{}]", joined(mapped(tiles, &Index::text))));
  if (!order.empty())
    definition.arguments.push_back(fmt::format("perm = [{}]", fmt::join(order, ", ")));
  definition.value = fill;
  const View defined = define(type_of(source), definition, target.shape);
  function_.payloads[op] = {
      {defined.tensor}, graph::iterators_over(target.shape), {definition.source}};
  const View result = store(target, defined);
  if (op->getNumResults() == 1) bind(op->getResult(0), result);
}

void Reader::read_softmax(mlir::Operation* op) {
  const size_t along = llvm::cast<mlir::linalg::SoftmaxOp>(op).getDimension();
  const View source = view_of(op->getOperand(0));
  const Type type = type_of(source);
  if (!graph::computed_as(type).is_float()) refuse(op, " of integers");
  const Iterators all = graph::iterators_over(source.shape);
  const Iterators rows =
      filtered(all, [&](const auto& own) { return own.name != all[along].name; });
  Payload payload{
      .iterators = all, .operands = {tensor_of(source)}, .reductions = {all[along].name}};
  const auto step = [&](const Iterators& iterators, const Value& value,
                        const Value& first = nullptr) {
    Definition definition = graph::equation("", iterators, graph::converted(type, value), {});
    if (first) definition.reductions = {all[along]};
    definition.first = first;
    payload.helpers.push_back(
        define(type, definition, mapped(iterators, &graph::Iterator::extent)).tensor);
    return graph_.element(payload.helpers.back(), graph::variables_of(iterators));
  };
  const Value input = element(source, graph::variables_of(all));
  // No result shows which zero is the greatest, and any NaN reaches them all.
  const Value top = step(rows, graph::call("greatest", {graph::running(type), input}),
                         graph::real(type, -HUGE_VAL));
  const Value power =
      step(all, graph::call("exp", {graph::converted(type, graph::binary("-", input, top))}));
  const Value total =
      step(rows, graph::binary("+", graph::running(type), power), graph::real(type, 0));
  step(all, graph::binary("/", power, total));
  payload.targets = {payload.helpers.back()};
  payload.helpers.pop_back();
  function_.payloads[op] = payload;
  const View result =
      store(view_of(op->getOperand(1)), View::of(payload.targets.front(), source.shape));
  if (op->getNumResults() == 1) bind(op->getResult(0), result);
}

}  // namespace tilewright::from_mlir
