#pragma once

#include <string>

namespace tilewright::text {

/// A name that a C or C++ program can give to a function or a parameter.
bool is_safe_in_c(const std::string& name);

/// The name itself if it is such a one, and else one like it.
std::string safe_name(const std::string& name);

}  // namespace tilewright::text
