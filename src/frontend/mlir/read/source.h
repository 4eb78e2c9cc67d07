#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include "support/lists.h"
#include "tilewright/diagnostic.h"

namespace tilewright::from_mlir {

/// A context with all of MLIR's dialects.
std::unique_ptr<mlir::MLIRContext> new_context();

/// Puts loops and products in their place, as MLIR's own lowering does.
void decompose_winograd_ops(mlir::ModuleOp module);

/// A file of text or bytecode, which MLIR has parsed and verified.
class Source {
 public:
  /// Reads `path`, which messages call `name`. Throws a located Error.
  Source(mlir::MLIRContext& context, const std::string& path, std::string name);

  mlir::ModuleOp module() const { return *module_; }
  const std::string& name() const { return name_; }
  Location locate(mlir::Location location) const;

 private:
  std::string name_;
  Names lines_;  // The start of each.
  mlir::OwningOpRef<mlir::ModuleOp> module_;
};

}  // namespace tilewright::from_mlir
