#pragma once

#include "frontend/mlir/graph/value.h"

// The meaning of the `arith` and `math` ops, in the operators of the tensor language.
namespace tilewright::from_mlir {

/// One use of such an op. The types are those of its first result and its first operand.
struct Application {
  std::string op;
  Type type;
  Type operand_type;
  graph::Values operands;
  std::string predicate;  ///< Of a comparison.
};

/// Its results, or none where the op is unknown. Throws Error for a use that is not supported.
graph::Values apply(const Application& application);

}  // namespace tilewright::from_mlir
