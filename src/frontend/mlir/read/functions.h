#pragma once

#include <llvm/ADT/DenseMap.h>

#include "frontend/mlir/graph/graph.h"
#include "frontend/mlir/read/source.h"

namespace tilewright::from_mlir {

/// What became of an op that a script may transform.
struct Payload {
  Names targets;               ///< The tensors that it defines.
  graph::Iterators iterators;  ///< In MLIR's order.
  Names operands;              ///< The tensor behind each operand, or nothing for a scalar.
  Names reductions;
  Names helpers;  ///< What else it defines on the way, in order.
};

struct Function {
  graph::Graph graph;
  llvm::DenseMap<mlir::Operation*, Payload> payloads;
  llvm::DenseMap<mlir::Value, Index> sizes;
};

/// The functions with a body: the one that is named, else the public ones, else all.
std::vector<mlir::Operation*> chosen_functions(const Source& source, const std::string& name);

/// Throws Error.
Function read_function(const Source& source, mlir::Operation* function);

}  // namespace tilewright::from_mlir
