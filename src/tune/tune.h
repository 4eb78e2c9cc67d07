#pragma once

#include "harness/build.h"

namespace tilewright::harness {

struct TuneOptions {
  Sizes sizes;
  int threads = 1;
  Compiler compiler;
  Clock::duration budget{};
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
};

struct Tuned {
  std::vector<Schedule> schedules;  ///< All variants. They are the first ones unless others won.
  std::string sizes;
  Names changes;                ///< What the schedules gained by.
  double speed_up = 1;          ///< Over the first ones.
  double seconds = 0;           ///< Of one call of the first ones.
  bool is_interrupted = false;  ///< Then the gain has not been measured a second time.

  int timed = 0;
  int refused = 0;
  Names faults;  ///< The alternatives that crashed, hung, did not build or were wrong.
};

/// Searches for a faster schedule than the subject's, which has one target. From here on, a signal
/// to stop ends only the search.
Tuned tune(const Subject& subject, const TuneOptions& options, Workspace& workspace);

}  // namespace tilewright::harness
