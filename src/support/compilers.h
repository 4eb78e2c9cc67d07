#pragma once

#include <string>

#include "support/lists.h"

namespace tilewright {

/// The words of a compiler's command that come before its flags, such as `ccache gcc`.
Names program_of(const Names& command);

/// Text that changes with the compiler's version. Throws Error where it must ask, and cannot.
std::string identity_of_compiler(const Names& command, std::string_view option);

/// True for a file that compilers take for C++ by its name.
bool is_cxx_file(const std::string& file);

}  // namespace tilewright
