#include "exec/verify.h"

#include <array>
#include <random>

namespace tilewright::exec {
namespace {

constexpr double kMostWork = 2e7;
constexpr double kMostBytes = 64e6;
constexpr int kRandomCases = 12;
constexpr int64_t kPartialTile = 19;

// Primes past the largest cache tile and the largest thread tile.
constexpr std::array<int64_t, 4> kLoneSizes = {0, 1, 811, 4201};
constexpr std::array<int64_t, 8> kCommonSizes = {0, 1, 2, 3, 13, 64, 131, 409};

// Halves the largest size, other than `kept`, until a run is quick.
Sizes affordable(const SizeChooser& chooser, Sizes wanted, const std::string& kept,
                 int64_t padding) {
  for (;;) {
    Sizes sizes = chooser.near(wanted, padding);
    const auto largest = std::ranges::max_element(wanted, {}, [&](const auto& entry) {
      return entry.first == kept ? std::min<int64_t>(entry.second, 2) : entry.second;
    });
    if (largest == wanted.end() || largest->second <= 1 ||
        (chooser.work(sizes) <= kMostWork && chooser.bytes(sizes) <= kMostBytes)) {
      return sizes;
    }
    largest->second = (largest->second + 1) / 2;
  }
}

std::vector<Sizes> cases_for(const SizeChooser& chooser) {
  std::vector<Sizes> cases;
  const auto add = [&](const auto& size_of, const std::string& kept) {
    Sizes wanted;
    for (const std::string& size : chooser.free_sizes()) wanted[size] = size_of(size);
    const auto padding = static_cast<int64_t>(cases.size() % 3);
    add_once(cases, affordable(chooser, wanted, kept, padding));
  };
  for (const int64_t value : kCommonSizes) add([&](const std::string&) { return value; }, "");
  for (const std::string& lone : chooser.free_sizes()) {
    for (const int64_t value : kLoneSizes) {
      add([&](const std::string& size) { return size == lone ? value : kPartialTile; }, lone);
    }
  }
  std::minstd_rand random(chooser.free_sizes().size());
  for (int round = 0; round < kRandomCases; ++round) {
    add([&](const std::string&) { return static_cast<int64_t>(1 + (random() % 150)); }, "");
  }
  return cases;
}

}  // namespace

Verified verify(const Subject& subject, const Sizes& forced, const Compiler& compiler,
                Workspace& workspace) {
  const poly::InContext in_context(subject.context);
  const SizeChooser chooser(subject, forced);
  const Compiler exact = compiler.without_contraction();
  const Build original("the original code", subject, subject.original, exact, workspace);
  const Build optimized("the optimized code", subject, subject.optimized, exact, workspace);
  Verified verified{.thread_counts = {1, 2, 3, 7}};
  for (const Sizes& sizes : cases_for(chooser)) {
    const std::string at = chooser.describe(sizes);
    const Data expected(subject.kernel, chooser, sizes, Data::Placement::AtPageEnd);
    workspace.announce(fmt::format("{} at {}", original.name(), at));
    original.run(expected, 1);
    bool is_tiled = true;
    for (const int threads : verified.thread_counts) {
      const auto placement =
          threads == 2 ? Data::Placement::AtPageStart : Data::Placement::AtPageEnd;
      const Data found(subject.kernel, chooser, sizes, placement);
      const std::string run = fmt::format("{} at {} on {} threads", optimized.name(), at, threads);
      workspace.announce(run);
      is_tiled = optimized.run(found, threads) && is_tiled;
      if (const auto difference = found.difference(expected, subject.tolerance())) {
        fail_at(subject.location, "{} is wrong: {}", run, *difference);
      }
    }
    ++verified.cases;
    if (is_tiled) ++verified.tiled_cases;
  }
  return verified;
}

}  // namespace tilewright::exec
