#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "support/subprocess.h"

namespace tilewright::harness {

using Clock = std::chrono::steady_clock;

/// Runs `work` in a child process, which changes nothing here. Whatever that starts ends with this
/// object. Assumes that this process has started no thread.
class Child {
 public:
  explicit Child(const std::function<int()>& work);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// The status as in Outcome. Nothing where the deadline passes first, or a signal is caught here.
  std::optional<int> wait(Clock::time_point deadline = Clock::time_point::max()) const;

 private:
  pid_t id_;
};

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

/// Runs `job` in a child process, and returns its status. Throws Error where it crashes.
/// A signal to stop is passed on to the job, so that its files can still be removed.
int supervise(const std::function<int(Workspace&)>& job);

}  // namespace tilewright::harness
