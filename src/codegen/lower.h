#pragma once

#include <string>

#include "ir/kernel.h"
#include "plan/machine.h"

namespace tilewright::codegen {

struct Lowered {
  std::string functions;  ///< Without the runtime's helpers.

  /// The last function. It returns 1, or 0 with nothing written where the source's loops must run.
  std::string entry;
  Names parameters;  ///< Sizes, scalars and arguments of the kernel, by name.
};

/// `function_names` holds the names of the functions that the file has so far.
Lowered lower(const Kernel& kernel, const Machine& machine, NameTable& function_names);

}  // namespace tilewright::codegen
