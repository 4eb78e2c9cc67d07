#pragma once

#include <string>

#include "ir/kernel/kernel.h"

namespace tilewright {

/// The text of `--emit ir`. It is for reading, and nothing parses it.
std::string print(const Kernel& kernel);

}  // namespace tilewright
