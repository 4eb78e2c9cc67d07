#pragma once

#include <string>

#include "ir/kernel/kernel.h"
#include "target/machine.h"

namespace tilewright::codegen {

struct Lowered {
  std::string functions;  ///< Without the runtime's helpers.
  Names function_names;   ///< Another kernel may have the same, until they are linked.

  /// The last function. It returns a Status (status.h).
  std::string entry;
  Names parameters;              ///< Sizes, scalars and arguments of the kernel, by name.
  bool takes_workspace = false;  ///< Two parameters follow those: Scratch::Workspace.
};

/// With `paths`, the code is traced: where it takes a path, it sets the element of a `char` array
/// `tilewright_reached` that has the path's place in that list.
Lowered lower(const Kernel& kernel, const Machine& machine, Names* paths = nullptr);

}  // namespace tilewright::codegen
