#pragma once

#include "ir/kernel/kernel.h"

// The function with which a kernel's caller reads its weights.
namespace tilewright::codegen {

std::string loader_name(const Kernel& kernel);

/// These are empty for a kernel without weights.
std::string declare_loader(const Kernel& kernel);
std::string define_loader(const Kernel& kernel);

}  // namespace tilewright::codegen
