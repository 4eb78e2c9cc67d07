#pragma once

#include "frontend/mlir/read/functions.h"
#include "frontend/mlir/write/kernels.h"
#include "tilewright/program.h"

// Transform scripts as schedules.
namespace tilewright::from_mlir {

/// The sequence at which a file's script starts, or null.
mlir::Operation* script_in(const Source& source);

/// A function as its script finds it. `program` holds the kernel, and tells which steps it takes.
struct Subject {
  const Source& source;
  mlir::Operation* op;
  const Function& function;
  const graph::WrittenKernel& kernel;
  Program& program;
};

/// The steps that the script takes in this function. It adds a note for each op that only lowers or
/// cleans up, and a warning for any other that is left out.
graph::Lines schedule_of(const Source& script, const Subject& subject,
                         std::vector<Diagnostic>& diagnostics);

}  // namespace tilewright::from_mlir
