#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "support/lists.h"

namespace tilewright::exec {

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// Runs a program from PATH, without a shell. Throws Error where it cannot be started.
Outcome run(const Names& command, const std::string& input = "");

/// The same with this process's own streams. Returns the status.
int run_attached(const Names& command);

/// Runs `work` in a child process, which changes nothing here. True unless a signal ends it.
/// Assumes that this process has started no thread.
bool survives(const std::function<void()>& work);

/// What a supervised job has from its supervisor.
class Workspace {
 public:
  Workspace(std::filesystem::path directory, std::span<char> activity)
      : directory_(std::move(directory)), activity_(activity) {}

  /// A path that no earlier call gave, in a directory that is removed after the job.
  std::filesystem::path new_file(const std::string& extension);

  /// Says what the job is about to run, for the message in case that crashes.
  void announce(const std::string& activity);

 private:
  std::filesystem::path directory_;
  std::span<char> activity_;
  int files_ = 0;
};

/// Runs `job` in a child process, and returns its status. Throws Error where a signal ends it.
int supervise(const std::function<int(Workspace&)>& job);

}  // namespace tilewright::exec
