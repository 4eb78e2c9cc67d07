#pragma once

#include <filesystem>

#include "support/lists.h"

namespace tilewright::clang_c {

struct BuildCommand {
  std::filesystem::path directory;
  Names words;
};

/// The command for `file` in the `compile_commands.json` that `place` names or holds.
/// Throws Error where there is none.
BuildCommand command_for(const std::string& file, const std::filesystem::path& place);

}  // namespace tilewright::clang_c
