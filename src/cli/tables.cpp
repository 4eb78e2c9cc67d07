#include "cli/tables.h"

namespace tilewright::cli {
namespace {

std::string title(const exec::Subject& subject) {
  return fmt::format("{}:{}: {}", subject.location.file, subject.location.line,
                     subject.kernel.name);
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s ", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.2f} ms", seconds * 1e3)
                         : fmt::format("{:.2f} us", seconds * 1e6);
}

}  // namespace

std::string summary(const exec::Subject& subject, const exec::Compiler& compiler,
                    const exec::Verified& verified) {
  return fmt::format("{}: {} in {} cases, {} of them tiled, on {} threads ({})\n", title(subject),
                     subject.tolerance() == 0 ? "the same bits" : "the same within rounding",
                     verified.cases, verified.tiled_cases, fmt::join(verified.thread_counts, ", "),
                     compiler.text());
}

std::string table(const exec::Subject& subject, int threads, const exec::Benchmark& benchmark) {
  const std::vector<exec::Timing>& timings = benchmark.timings;
  const exec::Timing& own = *std::ranges::find_if(timings, &exec::Timing::is_optimized);
  const size_t width = std::ranges::max(
      mapped(timings, [](const exec::Timing& timing) { return timing.name.size(); }));
  std::string text = fmt::format("{} at {} on {} thread{}\n", title(subject), benchmark.sizes,
                                 threads, threads == 1 ? "" : "s");
  constexpr std::string_view kRow = "  {:<{}}  {:>10}  {:>7}  {:>6}  {:>7}{}\n";
  const bool shows_scratch = subject.kernel.is_function;
  const auto scratch = [&](const std::string& cell) {
    return shows_scratch ? fmt::format("  {:>10}", cell) : "";
  };
  text += fmt::format(kRow, "", width, "median", "GFLOPS", "spread", "ratio", scratch("scratch"));
  for (const exec::Timing& timing : timings) {
    text += fmt::format(
        kRow, timing.name, width, duration(timing.median()),
        fmt::format("{:.1f}", benchmark.operations / timing.median() / 1e9),
        fmt::format("{:.0f}%", 100 * timing.spread()),
        fmt::format("{:.2f}", timing.median() / own.median()),
        scratch(fmt::format("{:.2f} MB", static_cast<double>(timing.scratch_bytes) / 1e6)));
  }
  for (const std::string& note : benchmark.notes) text += "  " + note + "\n";
  if (!benchmark.tiles_ran)
    text += "  At these sizes the optimized code runs the original loops.\n";
  return text + fmt::format("  The results agree. Speed-up over the plain loops: {:.1f}x\n",
                            timings.front().median() / own.median());
}

}  // namespace tilewright::cli
