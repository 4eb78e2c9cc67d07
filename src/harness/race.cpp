#include "harness/race.h"

#include <cstring>

#include "harness/timing.h"
#include "support/files.h"

namespace tilewright::harness {

using Verdict = Race::Result::Verdict;

Race::Race(const Subject& subject, const SizeChooser& chooser, const Sizes& sizes, int threads,
           Workspace& workspace)
    : is_function_(subject.kernel.is_function),
      threads_(threads),
      problem_(subject, chooser, sizes),
      result_file_(workspace.new_file(".race")) {}

Race::Result Race::run(const std::string& holder, const std::string& challenger, int rounds,
                       bool gives_up, Clock::time_point limit) {
  const Child child([&] {
    try {
      const Result result =
          run_here({"a schedule", holder}, {"a schedule", challenger}, rounds, gives_up);
      write_file(result_file_, {reinterpret_cast<const char*>(&result), sizeof result});
      return 0;
    } catch (const std::exception&) {
      return 1;
    }
  });
  const std::optional<int> status = child.wait(limit);
  if (status != 0) return {status ? Verdict::Crashed : Verdict::Stopped};
  Result result;
  std::memcpy(&result, read_file(result_file_).data(), sizeof result);
  return result;
}

Race::Result Race::run_here(const Build& holder, const Build& challenger, int rounds,
                            bool gives_up) {
  constexpr double kRoundSeconds = 0.01;
  Data& data = problem_.data;
  bool is_doubtful = false;
  {
    const KeptAffinity kept;
    holder.run(problem_.expected, threads_);
    const bool ran = challenger.run(data, threads_);
    is_doubtful = data.difference(problem_.expected, Subject::kRoundings).has_value();
    if ((is_function_ && !ran) || (is_doubtful && !problem_.is_sensitive(holder)))
      return {Verdict::Wrong};
  }
  const int calls = calls_in(kRoundSeconds, [&] { holder.run(data, threads_, false); });
  const auto time = [&](const Build& build) {
    data.restore(problem_.fresh);
    return seconds_of([&] {
             for (int call = 0; call < calls; ++call) build.run(data, threads_, false);
           }) /
           calls;
  };
  std::vector<double> seconds;
  std::vector<double> ratios;
  for (int round = 1; round <= rounds; ++round) {
    const double first = time(round % 2 == 0 ? holder : challenger);
    const double second = time(round % 2 == 0 ? challenger : holder);
    seconds.push_back(round % 2 == 0 ? first : second);
    ratios.push_back(round % 2 == 0 ? second / first : first / second);
    // What it may still lag behind shrinks as the rounds tell more.
    if (gives_up && round > 1 && quantile(ratios, 0.5) > 0.97 + (0.5 / (round * round))) break;
  }
  const auto wins = std::ranges::count_if(ratios, [](double ratio) { return ratio < 1; });
  return {Verdict::Timed, quantile(seconds, 0.5), quantile(ratios, 0.5),
          static_cast<double>(wins) / static_cast<double>(ratios.size()), is_doubtful};
}

}  // namespace tilewright::harness
