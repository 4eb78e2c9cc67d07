#include "harness/benchmark.h"

#include <filesystem>

#include "harness/timing.h"

namespace tilewright::harness {
namespace {

// A checkout may move, so a file goes by its name.
auto key_of(const Benchmark& benchmark) {
  return std::tuple(std::filesystem::path(benchmark.file).filename(), benchmark.kernel,
                    benchmark.sizes, benchmark.threads);
}

// Slower by a tenth, beyond the spread of both runs, and by more than the machine itself is.
bool is_regression(const Timing& old, const Timing& current, double machine_slowdown) {
  constexpr double kAllowed = 1.1;
  const double drift = std::max(machine_slowdown, 1.0);
  return current.median() > kAllowed * drift * old.median() &&
         quantile(current.seconds, 0.25) > drift * quantile(old.seconds, 0.75);
}

}  // namespace

double Timing::median() const {
  return quantile(seconds, 0.5);
}

double Timing::spread() const {
  return (quantile(seconds, 0.75) - quantile(seconds, 0.25)) / median();
}

const Timing& Benchmark::own() const {
  return *std::ranges::find_if(timings, &Timing::is_optimized);
}

bool Benchmark::is_noisy() const {
  return std::ranges::any_of(timings, [](const Timing& timing) {
    return timing.is_optimized && timing.spread() > kNoisy;
  });
}

std::vector<Change> compare(const std::vector<Benchmark>& old,
                            const std::vector<Benchmark>& current) {
  std::vector<Change> changes;
  for (const Benchmark& now : current) {
    const auto before = std::ranges::find(old, key_of(now), key_of);
    if (before == old.end()) continue;
    for (const Timing& timing : filtered(now.timings, &Timing::is_optimized)) {
      const auto twin = std::ranges::find(before->timings, timing.name, &Timing::name);
      if (twin == before->timings.end()) continue;
      changes.push_back({fmt::format("{} at {} on {} ({})", now.kernel, now.sizes,
                                     plural(now.threads, "thread"), timing.name),
                         timing.median() / twin->median(),
                         is_regression(*twin, timing, before->peak / now.peak)});
    }
  }
  return changes;
}

}  // namespace tilewright::harness
