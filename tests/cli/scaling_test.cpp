// The plans of the benchmark kernels on more threads than the machine may have. Their tiles are
// dealt out as the generated code does it, and each is taken to last as long as it has iterations.
#include <cmath>
#include <numeric>
#include <sstream>

#include "harness/grid.h"
#include "kernels.h"
#include "support.h"
#include "support/text.h"
#include "tune/alternatives.h"

namespace tilewright::test {
namespace {

struct Cost {
  double work = 0;
  double time = 0;
};

class Simulation {
 public:
  explicit Simulation(int threads) : threads_(threads) {}

  Cost of(const Block& block, const Sizes& values) const {
    Cost total;
    for (const Node& node : block.nodes) {
      const Cost own = node.op() ? alone(work_of(node.op()), values) : of(*node.loop(), values);
      total = {total.work + own.work, total.time + own.time};
    }
    return total;
  }

 private:
  static Cost alone(const std::vector<Volume>& volumes, const Sizes& values) {
    double work = 0;
    for (const Volume& volume : volumes) {
      double points = 1;
      for (const Index& extent : volume)
        points *= static_cast<double>(std::max<int64_t>(evaluate(extent, values), 0));
      work += points;
    }
    return {work, work};
  }

  Cost of(const TiledLoop& loop, const Sizes& values) const {
    if (loop.threads) {
      const auto grain = static_cast<double>(std::max<int64_t>(loop.threads->grain, 1));
      const auto team =
          static_cast<int>(std::clamp<double>(alone(loop.work, values).work / grain, 1, threads_));
      return loop.is_wavefront() ? as_wavefront(loop, values, team)
                                 : in_parallel(loop, *loop.threads, values, team);
    }
    if (!has_parallel_loop(loop.body)) return alone(loop.work, values);
    // The middle tile stands for all.
    double count = 1;
    const auto middle = [&](const TileIterator&, int64_t tiles) {
      count *= static_cast<double>(tiles);
      return std::pair(tiles / 2, (tiles / 2) + 1);
    };
    const std::vector<Sizes> tiles = harness::tiles_of(loop, values, 1, middle);
    const Cost one = tiles.empty() ? Cost{} : of(loop.body, tiles.front());
    return {one.work * count, one.time * count};
  }

  static Cost in_parallel(const TiledLoop& loop, const TiledLoop::Threads& threads,
                          const Sizes& values, int team) {
    std::map<std::vector<int64_t>, double> shares;
    for (const Sizes& tile : harness::tiles_of(loop, values, team)) {
      const auto place = mapped(loop.iterators, [&](const TileIterator& own) {
        return loop.shares(own) ? tile.at(own.ordinal) : 0;
      });
      shares[place] += alone(work_of(loop.body), tile).work;
    }
    std::vector<double> clocks(static_cast<size_t>(team));
    size_t number = 0;
    for (const auto& [place, work] : shares) {
      const size_t turn =
          threads.is_cyclic ? number % clocks.size() : number * clocks.size() / shares.size();
      (threads.is_dynamic ? *std::ranges::min_element(clocks) : clocks[turn]) += work;
      ++number;
    }
    return {std::reduce(clocks.begin(), clocks.end()), std::ranges::max(clocks)};
  }

  static Cost as_wavefront(const TiledLoop& loop, const Sizes& values, int team) {
    const std::vector<Volume> volumes = work_of(loop.body);
    std::vector<double> clocks(static_cast<size_t>(team));
    std::map<int64_t, double> before = {{INT64_MAX, 0}};  // When the last row had come how far.
    double work = 0;
    for (int64_t row = 0, rows = 1; row < rows; ++row) {
      // The middle tile of each later iterator stands for all.
      std::map<std::string, double> counts;
      const auto pick = [&](const TileIterator& iterator, int64_t count) {
        if (&iterator == &loop.iterators[1]) return std::pair<int64_t, int64_t>(0, count);
        const int64_t first = loop.shares(iterator) ? row : count / 2;
        if (loop.shares(iterator)) {
          rows = count;
        } else {
          counts[iterator.name] = static_cast<double>(count);
        }
        return std::pair(first, first + 1);
      };
      double& clock = clocks[static_cast<size_t>(row % team)];
      std::map<int64_t, double> reached;
      for (const Sizes& tile : harness::tiles_of(loop, values, team, pick)) {
        const int64_t reach = tile.at(loop.iterators[1].end);
        double own = alone(volumes, tile).work;
        for (const auto& [iterator, count] : counts) own *= count;
        work += own;
        reached[reach] = clock = std::max(clock, before.lower_bound(reach)->second) + own;
      }
      reached[INT64_MAX] = clock = std::max(clock, before.at(INT64_MAX));
      before = reached;
    }
    return {work, std::ranges::max(clocks)};
  }

  int threads_;
};

// The listed sizes are for two threads. They grow until each thread has as much data again, but by
// no more than a matrix's side would. A short loop stays.
Sizes grown(const harness::Subject& subject, const Sizes& listed, int threads) {
  constexpr int64_t kShort = 3;
  const harness::SizeChooser chooser(subject, {});
  const double wanted = chooser.bytes(chooser.near(listed)) * threads / 2;
  for (int step = 0;; ++step) {
    Sizes sizes = listed;
    for (auto& [name, value] : sizes) {
      if (value > kShort)
        value = std::llround(static_cast<double>(value) *
                             std::min(std::pow(1.02, step), std::sqrt(threads / 2.0)));
    }
    sizes = chooser.near(sizes);
    if (chooser.bytes(sizes) >= wanted || std::pow(1.02, 2 * step) >= threads / 2.0) return sizes;
  }
}

std::map<std::string, Sizes> benchmark_kernels() {
  std::map<std::string, Sizes> kernels;
  std::istringstream lines(read_file(in_project("bench/sizes.txt")));
  for (std::string line; std::getline(lines, line);) {
    std::string file;
    std::string list;
    std::istringstream(line) >> file >> list;
    if (file == "#") continue;
    std::istringstream words(replaced(replaced(list, ",", " "), "=", " "));
    for (std::string name; words >> name;) words >> kernels["bench/" + file][name];
  }
  return kernels;
}

class ManyThreads : public testing::TestWithParam<std::string> {};

TEST_P(ManyThreads, GetEnoughTilesInBalancedShares) {
  const std::string file = in_project(GetParam());
  std::vector<Diagnostic> diagnostics;
  const auto translation =
      translated(file, read_file(file), {.machines = machines_for("x86-64-v4")}, diagnostics);
  if (!translation) FAIL() << render(diagnostics.at(0));
  const harness::Subject subject = harness::subjects_of(*translation, {}).at(0);
  const poly::InContext in_context(subject.context);
  Sizes listed = benchmark_kernels().at(GetParam());
  std::erase_if(listed,
                [&](const auto& own) { return !contains(subject.kernel.sizes, own.first); });
  for (const int threads : {16, 64, 192}) {
    const Sizes sizes = grown(subject, listed, threads);
    IndexValues known(sizes.begin(), sizes.end());
    known["threads"] = threads;
    const size_t variant = harness::variant_for(subject.schedules, known);
    const Kernel plan =
        driver::make_versions(subject.untiled, {.machines = subject.machines}).at(variant).kernel;
    const auto [work, time] = Simulation(threads).of(plan.body, sizes);
    // A wavefront's threads also wait while it fills and drains.
    const bool has_wavefront =
        print(subject.schedules.at(variant)).find("wavefront") != std::string::npos;
    const double busy = work / time / threads;
    fmt::print("{} threads are busy for {:.0f}% of the time\n", threads, 100 * busy);
    EXPECT_GE(busy, has_wavefront ? 1.0 / 3 : 0.75);
  }
}

TEST_P(ManyThreads, GiveTheSameResults) {
  const Outcome outcome = tilewright({"verify", in_project(GetParam()), "--threads", "16,64,192",
                                      "--cc", "gcc -O1 -march=native"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("the same bits.*[1-9][0-9]*  (threads|a wavefront)"));
}

INSTANTIATE_TEST_SUITE_P(Benchmarks, ManyThreads, testing::ValuesIn(keys_of(benchmark_kernels())),
                         [](const auto& info) {
                           return file_label(info) + std::to_string(info.index);
                         });

}  // namespace
}  // namespace tilewright::test
