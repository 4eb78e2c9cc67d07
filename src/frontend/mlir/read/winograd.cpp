#include <mlir/Dialect/Linalg/Transforms/Transforms.h>

#include "frontend/mlir/read/source.h"

namespace tilewright::from_mlir {

// An op that MLIR cannot decompose stays, and is refused where it is met.
void decompose_winograd_ops(mlir::ModuleOp module) {
  namespace linalg = mlir::linalg;
  mlir::IRRewriter rewriter(module.getContext());
  module.walk([&](mlir::Operation* op) {
    const auto is_open = [](mlir::Type own) {
      const auto shaped = llvm::dyn_cast<mlir::ShapedType>(own);
      return shaped && !shaped.hasStaticShape();
    };
    if (llvm::any_of(op->getOperandTypes(), is_open)) return;
    rewriter.setInsertionPoint(op);
    if (auto own = llvm::dyn_cast<linalg::WinogradFilterTransformOp>(op)) {
      static_cast<void>(linalg::decomposeWinogradFilterTransformOp(rewriter, own));
    } else if (auto own = llvm::dyn_cast<linalg::WinogradInputTransformOp>(op)) {
      static_cast<void>(linalg::decomposeWinogradInputTransformOp(rewriter, own));
    } else if (auto own = llvm::dyn_cast<linalg::WinogradOutputTransformOp>(op)) {
      static_cast<void>(linalg::decomposeWinogradOutputTransformOp(rewriter, own));
    }
  });
}

}  // namespace tilewright::from_mlir
