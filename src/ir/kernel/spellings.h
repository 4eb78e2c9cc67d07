#pragma once

#include "ir/kernel/kernel.h"
#include "support/error.h"

namespace tilewright {

/// The user's text for names of a kernel.
using Spellings = std::map<std::string, std::string>;

/// `error`, with that text in place of each name in quotes or in a subscript.
Error respelled(const Error& error, const Kernel& kernel, const Spellings& spellings);

}  // namespace tilewright
