#pragma once

#include <string>

namespace tilewright {

/// Throws Error where `what` would take over a quarter of the memory. A job keeps a few copies.
void require_memory(double bytes, const std::string& what);

}  // namespace tilewright
