#pragma once

#include <string>

#include "ir/kernel.h"
#include "plan/machine.h"

namespace tilewright::codegen {

struct Lowered {
  std::string functions;  ///< Without the runtime's helpers.
  Names function_names;   ///< Another kernel may have the same, until they are linked.

  /// The last function. It returns a Status (guards.h).
  std::string entry;
  Names parameters;              ///< Sizes, scalars and arguments of the kernel, by name.
  bool takes_workspace = false;  ///< Two parameters follow those: Scratch::Workspace.
};

Lowered lower(const Kernel& kernel, const Machine& machine);

}  // namespace tilewright::codegen
