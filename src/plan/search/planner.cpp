#include "plan/search/planner.h"

#include "frontend/text/syntax.h"
#include "plan/search/candidates.h"
#include "plan/search/crossover.h"
#include "plan/search/obstacle.h"
#include "plan/search/variants.h"

namespace tilewright::plan {
namespace {

// Fewer statement instances than this never repay the tests at a call site.
constexpr int64_t kLeastWork = 256;
// Another version must gain this much, as a mean logarithm over all calls, to be worth its code.
constexpr double kLeastGain = 0.015;

constexpr const char* kThreadsName = "threads";

Plan finished(const Draft& draft, const std::string& name, bool is_chosen = true) {
  return {draft.schedule(), draft.kernel(), name, is_chosen};
}

Amounts cycles_of(const Draft& draft, const Calls& calls) {
  return estimate(draft.kernel(), draft.machine(), calls, Stage::Finished).cycles;
}

void apply_only_when(Draft& draft, const step::Condition& condition) {
  draft.apply_only_when(text::parse_term(condition.text()));
}

// Ranks the candidates against the loops as they are written.
class Contest {
 public:
  Contest(const Kernel& kernel, const Machine& machine)
      : source_(kernel),
        empty_(kernel, machine),
        calls_(varied_calls(kernel)),
        best_(source_cycles(calls_)) {}

  std::vector<Plan> run() {
    const Draft tiles = with_tiles(empty_);
    const Amounts cycles = cycles_of(tiles, calls_);
    // The source's loops on threads are the floor, where threads could beat the tiles.
    if (!source_.needs_threads && threads_may_win(cycles)) {
      if (const auto threads = with_threads(empty_))
        enter(*threads, kThreadsName, calls_, cycles_of(*threads, calls_), best_);
    }
    if (!enter(tiles, "tiles", calls_, cycles, best_)) return plans_;
    for (const std::string& size : unit_sizes(empty_)) {
      const Calls calls = with_value(source_, calls_, size, 1);
      const Draft unit = with_unit_size(empty_, size);
      Amounts other = min(source_cycles(calls), cycles_of(tiles, calls));
      enter(unit, fmt::format("tiles for {} = 1", size), calls, cycles_of(unit, calls), other);
    }
    return plans_;
  }

 private:
  Amounts source_cycles(const Calls& calls) const {
    return estimate(source_, empty_.machine(), calls, Stage::Source).cycles;
  }

  bool threads_may_win(const Amounts& tiles) const {
    const Amounts ideal =
        best_ / speedup_of(calls_.values.at(kThreads)) + 4 * empty_.machine().costs().team;
    size_t wins = 0;
    for (size_t call = 0; call < calls_.count; ++call)
      wins += ideal[call] < 0.8 * best_[call] && ideal[call] < 1.2 * tiles[call] ? 1 : 0;
    return 25 * wins > calls_.count;
  }

  // Puts the draft before the plans so far, for the calls in which it beats `other`.
  bool enter(Draft draft, const std::string& name, const Calls& calls, const Amounts& cycles,
             Amounts& other) {
    if (!draft.changes_loops()) return false;
    const Crossover crossover =
        find_crossover(source_, draft.kernel(), calls, cycles, other, name == kThreadsName);
    const bool is_chosen =
        crossover.gain > kLeastGain && (!source_.needs_threads || shares_main_work(draft.kernel()));
    if (is_chosen) {
      draft.add(step::Fallback{std::max(crossover.least_work, kLeastWork), crossover.least_threads,
                               crossover.condition});
      other = blend(crossover.runs, cycles, other);
    }
    plans_.insert(plans_.begin(), finished(draft, name, is_chosen));
    return is_chosen;
  }

  const Kernel& source_;
  Draft empty_;
  Calls calls_;
  Amounts best_;  // Of the source and the plans so far.
  std::vector<Plan> plans_;
};

// Without the source's loops to fall back on, the last variant takes all calls.
std::vector<Plan> plan_variants(const Draft& empty) {
  std::vector<Plan> plans;
  for (const std::string& size : unit_sizes(empty))
    plans.push_back(finished(with_unit_size(empty, size), fmt::format("tiles for {} = 1", size)));
  if (const step::Condition condition = many_rows_condition(empty); !condition.bounds.empty()) {
    Draft chained = empty;
    apply_only_when(chained, condition);
    plans.push_back(finished(with_tiles(chained, true), "tiles for many rows"));
  }
  plans.push_back(finished(with_tiles(empty), "tiles"));
  return plans;
}

// The user has chosen, by an option or a directive.
std::vector<Plan> plan_as_asked(const Draft& empty) {
  const bool wants_threads = empty.machine().choices.plan == Machine::Plan::Threads &&
                             empty.kernel().requested_tiles.empty();
  std::optional<Draft> draft = wants_threads ? with_threads(empty) : with_tiles(empty);
  if (!draft || !draft->changes_loops()) return {};
  draft->add(step::Fallback{kLeastWork});
  return {finished(*draft, wants_threads ? kThreadsName : "tiles")};
}

}  // namespace

std::vector<Plan> compare_plans(const Kernel& kernel, const Machine& machine) {
  if (kernel.has_original_loops && kernel.requested_tiles.empty()) require_work(kernel, kLeastWork);
  const Draft empty(kernel, machine);
  if (!kernel.has_original_loops) return plan_variants(empty);
  if (empty.is_eager() || !kernel.requested_tiles.empty()) return plan_as_asked(empty);
  return Contest(kernel, machine).run();
}

std::vector<Plan> chosen_plans(const Kernel& kernel, const std::vector<Plan>& compared) {
  std::vector<Plan> chosen = filtered(compared, [](const Plan& own) { return own.is_chosen; });
  if (!chosen.empty()) return chosen;
  if (compared.empty()) throw obstacle_in(kernel);
  if (!kernel.needs_threads)
    throw NothingToGain("no plan is estimated to beat what the C compiler makes of it");
  if (shares_main_work(compared.front().kernel))
    throw NothingToGain("its OpenMP pragma runs it on threads, and the C compiler does the rest");
  throw NothingToGain(
      "its OpenMP pragma runs it on threads, which tiles could only do with --reassociate or with "
      "fewer dependences");
}

}  // namespace tilewright::plan
