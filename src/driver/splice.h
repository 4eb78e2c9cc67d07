#pragma once

#include <string>

#include "codegen/linker.h"
#include "frontend/c/source.h"

namespace tilewright::driver {

/// The C that one region adds to its file.
struct Addition {
  std::string definitions;  ///< They go before the region's function.
  Names pins;
  std::string failure;  ///< Runs the tiles if it can, and is true where it could not.
};

Addition addition_for(const clang_c::Lifted& lifted, const codegen::Versions& versions,
                      codegen::Linker& linker);

/// The file with its optimized regions replaced. No other byte changes.
std::string splice(const clang_c::Source& source, const std::vector<codegen::Versions>& versions);

}  // namespace tilewright::driver
