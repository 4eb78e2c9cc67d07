#pragma once

#include <string>

#include "ir/kernel.h"
#include "plan/machine.h"

namespace tilewright::codegen {

struct Lowered {
  std::string functions;  ///< Without the runtime's helpers.

  /// The last function. It returns a Status (guards.h).
  std::string entry;
  Names parameters;              ///< Sizes, scalars and arguments of the kernel, by name.
  bool takes_workspace = false;  ///< Two parameters follow those: Scratch::Workspace.
};

/// `function_names` holds the names of the functions that the file has so far.
Lowered lower(const Kernel& kernel, const Machine& machine, NameTable& function_names);

}  // namespace tilewright::codegen
