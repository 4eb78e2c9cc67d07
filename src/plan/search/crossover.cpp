#include "plan/search/crossover.h"

#include <cmath>

#include "ir/analysis/contraction.h"
#include "plan/cost/estimate.h"

namespace tilewright::plan {
namespace {

// As logarithms of ratios. The estimate is not trusted to tell smaller differences, other than
// between two copies of the same loops.
constexpr double kMargin = 0.15;
constexpr double kSameLoops = 0.03;
constexpr double kMostGain = 1.5;
constexpr double kLossWeight = 12;
// One rare call stands for many shapes, and its losses are mostly larger than estimated.
constexpr double kRareWeight = 4;

// Something that the call site can compare with a constant.
struct Feature {
  Amounts values;
  std::vector<int64_t> limits;  // Ascending. The first excludes nothing.
  bool is_extent = false;
  bool is_upper = false;  // Its values and limits are negated.
  size_t chosen = 0;

  int64_t limit() const { return limits[chosen]; }
  // A test of one extent turns away calls of any size, which are few in the sample.
  double price() const { return is_extent ? 8 * kMargin : kMargin; }
};

std::vector<int64_t> powers_of_two(int64_t least, int64_t most) {
  std::vector<int64_t> powers = {0};
  for (int64_t power = least; power <= most; power *= 2) powers.push_back(power);
  return powers;
}

// Packing pays where a block of results is large enough, though either of its sides may be short.
std::vector<Index> areas_of(const std::vector<Index>& extents) {
  if (extents.size() != 3 || !std::ranges::all_of(extents, is_linear)) return {};
  return {extents[0] * extents[1], extents[0] * extents[2], extents[1] * extents[2]};
}

double worth(double ratio, bool has_same_loops) {
  const double gain = std::log(ratio);
  if (gain >= kMargin) return std::min(gain, kMostGain);
  if (has_same_loops && gain > -kSameLoops) return -kSameLoops;
  return gain > 0 ? gain - kMargin : kLossWeight * (gain - kSameLoops) - kMargin;
}

class Search {
 public:
  Search(std::vector<Feature>& features, std::vector<double> worths)
      : features_(features), worths_(std::move(worths)) {}

  // Limits on work and on extents can stand in for each other, so this starts from several.
  double run() {
    double best = -HUGE_VAL;
    std::vector<size_t> chosen;
    for (const int64_t start : {0, 16, 128}) {
      for (Feature& own : features_) {
        own.chosen = own.is_extent ? position_of(own.limits, start) : 0;
        if (own.is_upper && start != 0) own.chosen = own.limits.size() - 1;
      }
      const double score = climb();
      if (score <= best) continue;
      best = score;
      chosen = mapped(features_, &Feature::chosen);
    }
    for (size_t index = 0; index < chosen.size(); ++index) features_[index].chosen = chosen[index];
    return best;
  }

  bool passes(size_t call, const Feature* ignored = nullptr) const {
    return std::ranges::all_of(features_, [&](const Feature& own) {
      return &own == ignored || own.chosen == 0 ||
             own.values[call] >= static_cast<double>(own.limit());
    });
  }

 private:
  // Moves one limit at a time, the one that helps most, and returns the score that is left.
  double climb() {
    for (double best = scores(features_.front())[features_.front().chosen];;) {
      std::optional<std::pair<Feature*, size_t>> move;
      for (Feature& feature : features_) {
        const std::vector<double> all = scores(feature);
        const auto top = std::ranges::max_element(all);
        if (*top <= best + 1e-6) continue;
        best = *top;
        move = {&feature, static_cast<size_t>(top - all.begin())};
      }
      if (!move) return best;
      move->first->chosen = move->second;
    }
  }

  // For each limit of one feature, what the calls that pass are worth, less a price for each test.
  std::vector<double> scores(const Feature& feature) const {
    double others = 0;
    for (const Feature& own : features_)
      others += &own != &feature && own.chosen != 0 ? own.price() : 0;
    std::vector<double> sums(feature.limits.size(), -others - feature.price());
    sums.front() += feature.price();
    for (size_t call = 0; call < worths_.size(); ++call) {
      if (worths_[call] == 0 || !passes(call, &feature)) continue;
      sums.front() += worths_[call];
      for (size_t index = 1; index < sums.size() &&
                             feature.values[call] >= static_cast<double>(feature.limits[index]);
           ++index)
        sums[index] += worths_[call];
    }
    return sums;
  }

  std::vector<Feature>& features_;
  std::vector<double> worths_;
};

}  // namespace

Crossover find_crossover(const Kernel& source, const Kernel& plan, const Calls& calls,
                         const Amounts& own, const Amounts& other, bool has_same_loops) {
  const Amounts work = count_work(work_of(plan.body), calls.values);
  // The products that fuse may differ between two versions, and the bits must not show the threads.
  std::vector<Feature> features = {
      {work, powers_of_two(64, int64_t{1} << 30U)},
      {calls.values.at(kThreads),
       has_products(plan) ? std::vector<int64_t>{1} : std::vector<int64_t>{1, 2}}};
  std::vector<Index> bounded = main_extents(source);
  for (const Index& extent : bounded)
    features.push_back({evaluate(extent, calls.values), powers_of_two(2, 1024), true});
  for (const Index& area : areas_of(bounded)) {
    features.push_back({evaluate(area, calls.values), powers_of_two(16, 1024), true});
    bounded.push_back(area);
  }
  if (!plan.data_tests.empty()) {
    features.push_back({calls.values.at(kDensity), {0, 12, 50, 90}});
    bounded.push_back(Index::variable(kDensity));
  }
  // Along a long window, the compiler's vectors may beat ours.
  for (const Index& window : window_extents(source)) {
    features.push_back({.values = 0 - evaluate(window, calls.values),
                        .limits = {INT64_MIN, -128, -64, -32, -16, -8},
                        .is_upper = true});
    bounded.push_back(window);
  }
  std::vector<double> worths(calls.count);
  for (size_t call = 0; call < calls.count; ++call) {
    if (work[call] < 1) continue;
    const double full = worth(other[call] / own[call], has_same_loops);
    // A rare shape earns a plan nothing, but can count against it.
    worths[call] = call < calls.common() ? full : kRareWeight * std::min(full + kMargin, 0.0);
  }

  Search search(features, worths);
  Crossover crossover{.gain = search.run() / static_cast<double>(calls.common())};
  crossover.least_work = features[0].limit();
  crossover.least_threads = features[1].limit();
  for (size_t index = 0; index < bounded.size(); ++index) {
    const Feature& feature = features[index + 2];
    if (feature.chosen == 0) continue;
    crossover.condition.bounds.push_back(
        {bounded[index], std::abs(feature.limit()), feature.is_upper});
  }
  std::vector<double> runs(calls.count);
  for (size_t call = 0; call < calls.count; ++call) runs[call] = search.passes(call) ? 1 : 0;
  crossover.runs = Amounts(runs);
  return crossover;
}

}  // namespace tilewright::plan
