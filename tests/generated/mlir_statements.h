#pragma once

#include "generated/mlir_writer.h"

namespace tilewright::generated {

/// Adds nested loops and branches over single elements of `x`, of a memref and of a scalar.
MlirTensor add_random_statements(MlirWriter& writer, const MlirTensor& x);

}  // namespace tilewright::generated
