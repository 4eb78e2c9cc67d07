#pragma once

#include "codegen/link/linker.h"
#include "codegen/tree/c_tree.h"

// The functions through which a kernel's versions are called.
namespace tilewright::codegen {

/// The public ones. Their bodies need the names of the versions' entries.
std::vector<c::Function> public_functions(const Versions& versions, const Names& entries = {});

/// The two of a part: `name`, which takes a workspace, and `size_name`, which gives its size.
std::vector<c::Function> part_functions(const Versions& versions, const Names& entries,
                                        const std::string& name, const std::string& size_name);

}  // namespace tilewright::codegen
