#pragma once

#include "driver/pipeline.h"

namespace tilewright::launcher {

struct Launch {
  Names command;
  std::string targets;  ///< Empty where the compiler's flags decide.
  std::string plan;
  bool no_threads = false;
  bool strict = false;
  bool reassociate = false;
  bool approximate = false;
  bool explains = false;  ///< Adds a note for each file that stays as written as a whole.
  bool profiles = false;
  bool skips_cache = false;

  /// Is told of each other file.
  std::function<void(const driver::Translation&)> on_translation;
  std::function<void(const Diagnostic&)> on_diagnostic;
};

/// Runs a compiler's command on its C files as that compiler preprocesses them, with their loops
/// optimized. The messages, the depfiles and the status are those of the command as it is.
int launch(const Launch& request);

}  // namespace tilewright::launcher
