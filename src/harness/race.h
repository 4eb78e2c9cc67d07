#pragma once

#include "harness/problem.h"

namespace tilewright::harness {

/// Times two libraries of one subject against each other, in a process that may crash or hang.
class Race {
 public:
  struct Result {
    enum class Verdict : std::uint8_t { Timed, Wrong, Crashed, Stopped };

    Verdict verdict = Verdict::Timed;
    double seconds = 0;  ///< Of one call of the holder.
    double ratio = 1;    ///< The challenger's time over the holder's: the median over the rounds.
    double wins = 0;     ///< The share of the rounds in which it was faster.

    /// The results differ, but no more than rounding alone can make them on this data.
    bool is_doubtful = false;

    bool is_clear_win() const { return verdict == Verdict::Timed && ratio < 0.98 && wins >= 0.7; }
  };

  Race(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes, int threads,
       Workspace& workspace);

  /// The challenger must give the holder's result, within rounding. With `gives_up`, it gets only
  /// a few rounds unless it leads. Where `limit` passes first, the verdict is Stopped.
  Result run(const std::string& holder, const std::string& challenger, int rounds, bool gives_up,
             Clock::time_point limit);

 private:
  Result run_here(const Build& holder, const Build& challenger, int rounds, bool gives_up);

  bool is_function_;
  int threads_;
  Problem problem_;
  std::string result_file_;
};

}  // namespace tilewright::harness
