#pragma once

#include <string>

#include "driver/pipeline.h"

namespace tilewright::driver {

/// The C that one region adds to its file.
struct Addition {
  std::string definitions;  ///< They go before the region's function.
  Names pins;
  std::string failure;  ///< Runs the tiles if it can, and is true where it could not.
};

Addition addition_for(const clang_c::Lifted& lifted, const codegen::Versions& versions,
                      codegen::Linker& linker);

/// The region's text, without the directives that Tilewright carries out.
std::string body_of(const clang_c::Source& source, const clang_c::Region& region);

/// The file with its optimized regions replaced. No other byte changes. With `keeps_lines`, `#line`
/// directives give each line of the user's its own number, and generated code that of its region.
std::string splice(const Translation& translation, bool keeps_lines = false);

}  // namespace tilewright::driver
