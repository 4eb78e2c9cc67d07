#include "cli/tables.h"

namespace tilewright::cli {
namespace {

std::string title(const harness::Subject& subject) {
  return fmt::format("{}:{}: {}", subject.location.file, subject.location.line,
                     subject.kernel.name);
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s ", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.2f} ms", seconds * 1e3)
                         : fmt::format("{:.2f} us", seconds * 1e6);
}

}  // namespace

std::string summary(const harness::Subject& subject, const harness::VerifyOptions& options,
                    const harness::Verified& verified) {
  const std::string verdict = subject.tolerance() == 0
                                  ? "the same bits"
                                  : fmt::format(
                                        "the same within rounding ({} units in the last place of "
                                        "each array's largest value)",
                                        subject.tolerance());
  const std::string threads =
      options.thread_counts.size() == 1
          ? plural(options.thread_counts.front(), "thread")
          : fmt::format("{} threads", fmt::join(options.thread_counts, ", "));
  std::string text = fmt::format("{}: {} in {}, {} of them tiled, on {} ({})\n", title(subject),
                                 verdict, plural(verified.cases, "case"), verified.tiled_cases,
                                 threads, options.compiler.text());
  const auto add = [&](int cases, const std::string& path) {
    text += fmt::format("  {:>5}  {}\n", cases == 0 ? "never" : std::to_string(cases), path);
  };
  for (size_t path = 0; path < subject.paths.size(); ++path)
    add(verified.reached[path], subject.paths[path]);
  if (verified.overlapping_cases > 0)
    add(verified.overlapping_cases, "arrays that overlap or touch");
  if (verified.cases_changed_by_pragmas > 0) {
    add(verified.cases_changed_by_pragmas,
        "the source's pragmas change its result, so the loops without them were compared");
  }
  if (options.sanitizes) add(verified.cases, "clean under ASan and UBSan");
  return text;
}

std::string table(const harness::Benchmark& benchmark) {
  const std::vector<harness::Timing>& timings = benchmark.timings;
  const harness::Timing& own = benchmark.own();
  const size_t width = std::ranges::max(
      mapped(timings, [](const harness::Timing& timing) { return timing.name.size(); }));
  std::string text =
      fmt::format("{}:{}: {} at {} on {}\n", benchmark.file, benchmark.line, benchmark.kernel,
                  benchmark.sizes, plural(benchmark.threads, "thread"));
  constexpr std::string_view kRow = "  {:<{}}  {:>10}  {:>7}  {:>6}  {:>7}{}\n";
  const auto scratch = [&](const std::string& cell) {
    return benchmark.is_function ? fmt::format("  {:>10}", cell) : "";
  };
  text += fmt::format(kRow, "", width, "median", "GFLOPS", "spread", "ratio", scratch("scratch"));
  for (const harness::Timing& timing : timings) {
    text += fmt::format(
        kRow, timing.name, width, duration(timing.median()),
        fmt::format("{:.1f}", benchmark.speed(timing) / 1e9),
        fmt::format("{:.0f}%", 100 * timing.spread()),
        fmt::format("{:.2f}", timing.median() / own.median()),
        scratch(fmt::format("{:.2f} MB", static_cast<double>(timing.scratch_bytes) / 1e6)));
  }
  for (const std::string& note : benchmark.notes) text += "  " + note + "\n";
  if (!benchmark.tiles_ran)
    text += "  At these sizes the optimized code runs the original loops.\n";
  if (benchmark.is_noisy()) {
    text += fmt::format(
        "  The machine was too noisy: a spread is over {:.0f}%. Use more --runs, or a quieter "
        "moment.\n",
        100 * harness::Benchmark::kNoisy);
  }
  text += fmt::format(
      "  Tilewright reaches {:.0f}% of the FMA peak ({:.0f} GFLOPS), and {:.0f}% of the memory "
      "bandwidth ({:.0f} GB/s).\n",
      100 * benchmark.share_of_peak(own), benchmark.peak / 1e9,
      100 * benchmark.share_of_bandwidth(own), benchmark.bandwidth / 1e9);
  return text + fmt::format("  The results agree. Speed-up over the plain loops: {:.1f}x\n",
                            timings.front().median() / own.median());
}

std::string overview(const std::vector<harness::Benchmark>& benchmarks) {
  if (benchmarks.size() < 2) return "";
  const Names labels = mapped(benchmarks, [](const harness::Benchmark& own) {
    return fmt::format("{}: {} at {}", own.file, own.kernel, own.sizes);
  });
  const size_t width = std::ranges::max(mapped(labels, &std::string::size));
  constexpr std::string_view kRow = "{:<{}}  {:>7}  {:>10}  {:>7}  {:>7}  {:>8}{}\n";
  std::string text = "\n" + fmt::format(kRow, "Tilewright", width, "threads", "median", "GFLOPS",
                                        "of peak", "speed-up", "");
  for (size_t index = 0; index < labels.size(); ++index) {
    const harness::Benchmark& run = benchmarks[index];
    text += fmt::format(kRow, labels[index], width, run.threads, duration(run.own().median()),
                        fmt::format("{:.1f}", run.speed(run.own()) / 1e9),
                        fmt::format("{:.0f}%", 100 * run.share_of_peak(run.own())),
                        fmt::format("{:.1f}x", run.timings.front().median() / run.own().median()),
                        run.is_noisy() ? "  noisy" : "");
  }
  return text;
}

std::string summary(const harness::Subject& subject, const harness::Tuned& tuned) {
  std::string text =
      fmt::format("{}{}: timed {} schedules, and {} were refused\n", title(subject),
                  tuned.sizes.empty() ? "" : " at " + tuned.sizes, tuned.timed, tuned.refused);
  for (const std::string& fault : tuned.faults) text += "  Left out: " + fault + ".\n";
  if (tuned.is_interrupted)
    text += "  Interrupted. The best so far is kept, and was not measured again.\n";
  if (tuned.changes.empty()) return text + "  None was clearly faster, so the first one stays.\n";
  return text + fmt::format("  {} instead of {}: {:.2f} times the speed, by {}.\n",
                            duration(tuned.seconds / tuned.speed_up), duration(tuned.seconds),
                            tuned.speed_up, joined(tuned.changes, "; "));
}

std::string schedule_text(const harness::Tuned& tuned, int threads) {
  std::string text = tuned.sizes.empty() ? ""
                                         : fmt::format("# Tuned at {} on {}.\n", tuned.sizes,
                                                       plural(threads, "thread"));
  for (const std::string& change : tuned.changes) text += "# Changed: " + change + ".\n";
  return text +
         joined(mapped(tuned.schedules, [](const Schedule& own) { return print(own); }), "\n");
}

}  // namespace tilewright::cli
