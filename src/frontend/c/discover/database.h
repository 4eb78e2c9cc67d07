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

/// A command with the words of each `@file` in its place. One that cannot be read stays.
Names with_response_files(const Names& command);

}  // namespace tilewright::clang_c
