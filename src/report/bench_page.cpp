#include "report/charts.h"
#include "report/html.h"
#include "report/pages.h"

namespace tilewright::report {
namespace {

using harness::Benchmark;
using harness::Timing;
using Benchmarks = std::vector<Benchmark>;

constexpr double kGiga = 1e9;

// The runs of one kernel.
class KernelPage {
 public:
  explicit KernelPage(Benchmarks runs)
      : runs_(std::move(runs)),
        last_(*std::ranges::max_element(
            runs_, {}, [](const Benchmark& own) { return std::pair(own.swept, own.threads); })) {
    for (const bool is_optimized : {true, false}) {
      for (const Benchmark& run : runs_) {
        for (const Timing& timing : run.timings) {
          if (timing.is_optimized == is_optimized) add_once(variants_, timing.name);
        }
      }
    }
  }

  std::string html() const {
    return element("h2", fmt::format("{} ({}:{})", last_.kernel, last_.file, last_.line)) +
           "\n<div class=\"charts\">\n" + speed_ups() + roofline() + sweep() + scaling() +
           "</div>\n" + table();
  }

 private:
  using Place = std::function<std::pair<double, double>(const Benchmark&, const Timing&)>;

  std::vector<Series> series_of(const Benchmarks& runs, const Place& place,
                                Series::Style style = Series::Style::Line) const {
    std::vector<Series> all;
    for (const std::string& variant : variants_) {
      Series series{variant, position_of(variants_, variant), {}, style};
      for (const Benchmark& run : runs) {
        const auto timing = std::ranges::find(run.timings, variant, &Timing::name);
        if (timing == run.timings.end()) continue;
        const auto point = place(run, *timing);
        if (point.first > 0 && point.second > 0) series.points.push_back(point);
      }
      std::ranges::sort(series.points);
      if (!series.points.empty()) all.push_back(series);
    }
    return all;
  }

  Benchmarks on_most_threads() const {
    return filtered(runs_, [&](const Benchmark& run) { return run.threads == last_.threads; });
  }

  std::string threads() const { return plural(last_.threads, "thread"); }

  std::string speed_ups() const {
    return bar_chart(fmt::format("Speed-up at {} on {}", last_.sizes, threads()),
                     mapped(last_.timings, [&](const Timing& timing) {
                       return Bar{timing.name, last_.timings.front().median() / timing.median(),
                                  position_of(variants_, timing.name)};
                     }));
  }

  // A kernel that only moves data has no operations to count.
  std::string sweep() const {
    const bool computes = last_.operations > 0;
    Chart chart{"Size sweep on " + threads(), "size", computes ? "GFLOPS" : "GB/s"};
    chart.series = series_of(on_most_threads(), [&](const Benchmark& run, const Timing& timing) {
      return std::pair(static_cast<double>(run.swept),
                       (computes ? run.operations : run.bytes) / timing.median() / kGiga);
    });
    if (chart.series.empty() || chart.series.front().points.size() < 2) return "";
    const std::vector<std::pair<double, double>> points = chart.series.front().points;
    const double roof = (computes ? last_.peak : last_.bandwidth) / kGiga;
    chart.series.push_back({computes ? "FMA peak" : "memory bandwidth",
                            0,
                            {{points.front().first, roof}, {points.back().first, roof}},
                            Series::Style::Guide});
    return line_chart(chart);
  }

  std::string scaling() const {
    const Benchmarks runs =
        filtered(runs_, [&](const Benchmark& run) { return run.sizes == last_.sizes; });
    if (runs.size() < 2) return "";
    const Benchmark& fewest = *std::ranges::min_element(runs, {}, &Benchmark::threads);
    Chart chart{"Thread scaling at " + last_.sizes, "threads",
                fmt::format("speed over Tilewright's on {}", fewest.threads)};
    chart.series = series_of(runs, [&](const Benchmark& run, const Timing& timing) {
      return std::pair(static_cast<double>(run.threads), fewest.own().median() / timing.median());
    });
    chart.series.push_back({"perfect scaling", 0,
                            mapped(runs,
                                   [&](const Benchmark& run) {
                                     return std::pair<double, double>(
                                         run.threads,
                                         static_cast<double>(run.threads) / fewest.threads);
                                   }),
                            Series::Style::Guide});
    std::ranges::sort(chart.series.back().points);
    return line_chart(chart);
  }

  std::string roofline() const {
    Chart chart{"Roofline on " + threads(), "operations for each byte of the arguments", "GFLOPS",
                true};
    chart.series = series_of(
        on_most_threads(),
        [](const Benchmark& run, const Timing& timing) {
          return std::pair(run.operations / std::max(run.bytes, 1.0), run.speed(timing) / kGiga);
        },
        Series::Style::Dots);
    if (chart.series.empty()) return "";
    const double ridge = last_.peak / last_.bandwidth;
    const double low = std::min(ridge / 8, chart.series.front().points.front().first / 2);
    const double high = std::max(ridge * 4, chart.series.front().points.back().first * 2);
    chart.series.push_back({fmt::format("{:.0f} GB/s from memory, {:.0f} GFLOPS at peak",
                                        last_.bandwidth / kGiga, last_.peak / kGiga),
                            0,
                            {{low, low * last_.bandwidth / kGiga},
                             {ridge, last_.peak / kGiga},
                             {high, last_.peak / kGiga}},
                            Series::Style::Guide});
    return line_chart(chart);
  }

  std::string table() const {
    const auto row = [](const char* tag, const Names& cells) {
      return "<tr>" +
             joined(mapped(cells, [&](const std::string& cell) { return element(tag, cell); }),
                    "") +
             "</tr>\n";
    };
    std::string rows =
        row("th", {"Sizes", "Variant", "Threads", "ms", "Spread", "GFLOPS", "Of peak"});
    Names notes;
    for (const Benchmark& run : runs_) {
      for (const Timing& timing : run.timings) {
        rows += row("td", {run.sizes, timing.name, std::to_string(run.threads),
                           fmt::format("{:.4g}", timing.median() * 1e3),
                           fmt::format("{:.0f}%", 100 * timing.spread()),
                           fmt::format("{:.1f}", run.speed(timing) / kGiga),
                           fmt::format("{:.0f}%", 100 * run.share_of_peak(timing))});
      }
      for (const std::string& note : run.notes) add_once(notes, element("p", note));
      if (run.is_noisy())
        add_once(notes, element("p", "The machine was noisy in some runs: see the spreads."));
    }
    return joined(notes, "\n") + "<details><summary>All figures</summary>\n<table>\n" + rows +
           "</table></details>\n";
  }

  Benchmarks runs_;
  Benchmark last_;  // At the largest size, on the most threads.
  Names variants_;
};

}  // namespace

std::string bench_page(const Benchmarks& benchmarks) {
  const auto key = [](const Benchmark& own) { return std::pair(own.file, own.kernel); };
  std::vector<std::pair<std::string, std::string>> kernels;
  for (const Benchmark& benchmark : benchmarks) add_once(kernels, key(benchmark));
  const Names sections = mapped(kernels, [&](const auto& kernel) {
    return KernelPage(
               filtered(benchmarks, [&](const Benchmark& own) { return key(own) == kernel; }))
        .html();
  });
  return page("Tilewright benchmark", joined(sections, ""));
}

}  // namespace tilewright::report
