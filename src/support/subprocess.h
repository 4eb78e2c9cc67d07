#pragma once

#include <sys/types.h>

#include <string>

#include "support/lists.h"

namespace tilewright {

inline constexpr int kSignalBase = 128;

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// Runs a program from PATH, without a shell. Throws Error where it cannot be started.
Outcome run_command(const Names& command, const std::string& input = "");

/// The same with this process's own streams. Returns the status.
int run_attached(const Names& command);

/// The same as run_command. Where it cannot start, the message points to `option`.
Outcome run_compiler(const Names& command, const std::string& input, std::string_view option);

/// A child's status, as in Outcome.
int wait_for(pid_t child);

}  // namespace tilewright
