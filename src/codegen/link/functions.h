#pragma once

#include <string>
#include <vector>

#include "codegen/link/linker.h"

// The C file and the header for kernels that are functions of their own.
namespace tilewright::codegen {

std::string print_functions(const std::vector<Versions>& kernels);
/// The same in two texts: the kernels, and the helpers that those include under the name `file`.
std::pair<std::string, std::string> print_apart(const std::vector<Versions>& kernels,
                                                const std::string& file);
std::string print_header(const std::vector<Versions>& kernels);

/// `const float *x`, `int64_t n` and so on.
std::string declarator(const Kernel& kernel, const Parameter& parameter);

/// True when the kernel also gets `NAME_workspace_size` and `NAME_with_workspace`.
bool has_workspace(const Versions& versions);

}  // namespace tilewright::codegen
