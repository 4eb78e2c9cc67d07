// The ops of the `memref` and `bufferization` dialects.
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include "frontend/mlir/read/reader.h"

namespace tilewright::from_mlir {

bool Reader::read_memref(mlir::Operation* op) {
  namespace memref = mlir::memref;
  namespace bufferization = mlir::bufferization;
  const auto operand = [&](unsigned place) { return view_of(op->getOperand(place)); };
  const auto allocated = [&](mlir::ValueRange sizes) {
    const Type type = element_type(op->getResult(0).getType());
    return filled(type, shape_of(op->getResult(0).getType(), sizes), graph::integer(type, 0));
  };
  View view;
  if (llvm::isa<memref::AllocOp, memref::AllocaOp>(op)) {
    view = in_cell(allocated(op->getOperands()));
  } else if (auto own = llvm::dyn_cast<bufferization::AllocTensorOp>(op)) {
    view = own.getCopy() ? view_of(own.getCopy()) : allocated(own.getDynamicSizes());
  } else if (llvm::isa<bufferization::ToTensorOp>(op)) {
    view = contents(operand(0));
  } else if (llvm::isa<bufferization::ToBufferOp, bufferization::CloneOp>(op)) {
    view = in_cell(operand(0));
  } else if (llvm::isa<memref::CopyOp, bufferization::MaterializeInDestinationOp>(op)) {
    view = store(operand(1), operand(0));
  } else if (auto own = llvm::dyn_cast<memref::StoreOp>(op)) {
    update(operand(1), {}, scalars_of(own.getIndices()), scalar_of(own.getValue()));
  } else if (auto own = llvm::dyn_cast<memref::GetGlobalOp>(op)) {
    auto global =
        mlir::SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op, own.getNameAttr());
    if (!global.getConstantInitValue()) refuse(op, " of a global that is not constant");
    view = in_cell(constant(global.getConstantInitValue()));
  } else if (auto own = llvm::dyn_cast<memref::TransposeOp>(op)) {
    const View source = operand(0);
    Shape shape;
    std::vector<Index> subscripts(source.shape.size());
    for (unsigned axis = 0; axis < subscripts.size(); ++axis) {
      shape.push_back(source.shape[own.getPermutation().getDimPosition(axis)]);
      subscripts[own.getPermutation().getDimPosition(axis)] = View::placeholder(axis);
    }
    view = source.through(shape, subscripts);
  } else if (!llvm::isa<memref::DeallocOp, bufferization::DeallocTensorOp>(op)) {
    return false;
  }
  if (op->getNumResults() == 1) bind(op->getResult(0), view);
  return true;
}

}  // namespace tilewright::from_mlir
