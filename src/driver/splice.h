#pragma once

#include <map>
#include <string>

#include "codegen/identifiers.h"
#include "codegen/runtime.h"
#include "driver/pipeline.h"

namespace tilewright::driver {

/// The C that one region adds to its file.
struct Addition {
  std::string definitions;  ///< They go before the region's function.
  Names pins;
  Names calls;  ///< Each runs the tiles and gives 1, or gives 0. The first 1 ends the region.
};

/// Writes the additions for the regions of one file, and each helper with the first that needs it.
class Additions {
 public:
  explicit Additions(const clang_c::Source& source) : source_(source) {}

  Addition add(const clang_c::Lifted& lifted, const std::vector<Version>& versions);

 private:
  struct Library {
    codegen::Runtime runtime;
    codegen::Hygiene hygiene;
  };

  Library& library(const Machine& machine, const std::string& tag);
  static std::string with_own_callee(const std::string& text, Library& library, Addition& addition);

  const clang_c::Source& source_;
  std::map<std::string, Library> libraries_;
};

/// The file with its optimized regions replaced. No other byte changes.
std::string print_c(const Program& program);

}  // namespace tilewright::driver
