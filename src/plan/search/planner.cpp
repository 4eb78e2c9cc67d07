#include "plan/search/planner.h"

#include <cmath>

#include "frontend/text/syntax.h"
#include "plan/search/candidates.h"
#include "plan/search/crossover.h"
#include "plan/search/obstacle.h"
#include "plan/search/variants.h"

namespace tilewright::plan {
namespace {

// Fewer statement instances than this never repay the tests at a call site.
constexpr int64_t kLeastWork = 256;
// A nest that never takes longer has short loops of known length. The compiler unrolls those and
// keeps their arrays in registers, which the estimate does not see.
constexpr double kLeastCycles = 8000;
// What a plan must gain to be worth its code, and a second one beside it, as the mean logarithm
// over all calls.
constexpr double kLeastGain = 0.015;
constexpr double kLeastFurtherGain = 0.05;

// What a C compiler makes of plain loops is less sure where they are not the source's.
constexpr double kDoubt = 1.25;

constexpr const char* kThreadsName = "threads";
constexpr const char* kQuadsName = "tiles for quads of bytes";

Plan finished(const Draft& draft, const std::string& name, bool is_chosen = true) {
  return {draft.schedule(), draft.kernel(), name, is_chosen};
}

// True where some of its deepest statements run in vectors.
bool has_vector_code(const Kernel& kernel) {
  const size_t depth = deepest(statements_in(kernel.body)).loops.size();
  return std::ranges::any_of(ops_in(kernel.body), [&](const OpPtr& op) {
    const NestPtr nest = nest_or_null(op);
    return nest && nest->registers().is_set() &&
           std::ranges::any_of(nest->statements(),
                               [&](const Statement& own) { return own.loops.size() >= depth; });
  });
}

std::string unit_name(const std::string& size) {
  return fmt::format("tiles for {} = 1", size);
}

// A plan, and the calls in which it beats the others.
struct Entry {
  std::string name;
  Draft draft;
  Amounts cycles;
  Crossover crossover;
};

// Ranks the candidates against the loops as they are written.
class Contest {
 public:
  Contest(const Kernel& kernel, const Machine& machine)
      : source_(kernel),
        empty_(kernel, machine),
        calls_(varied_calls(kernel)),
        written_(source_cycles(calls_)) {}

  std::vector<Plan> run() const {
    if (is_always_brief())
      throw NothingToGain("its loops are short and of known length, which suits the C compiler");
    Entry tiles = entered("tiles", with_tiles(empty_), calls_, written_);
    std::optional<Entry> threads;
    if (const auto draft = threads_may_win(tiles) ? with_threads(empty_) : std::nullopt)
      threads = entered(kThreadsName, *draft, calls_, written_);
    bool has_tiles = wins(tiles, kLeastGain);
    bool has_threads = threads && wins(*threads, kLeastGain);
    if (has_tiles && has_threads) {
      // The source's own loops are the safer plan, so the tiles must beat them on threads too.
      const Amounts floor = blend(threads->crossover.runs, threads->cycles, written_);
      const Entry first = above(tiles, floor);
      has_tiles = wins(first, kLeastGain);
      // Tighter bounds may give up more than the threads win back.
      const double loose = further_gain(tiles, tiles, floor);
      const double tight = further_gain(tiles, first, floor);
      has_threads = !has_tiles || std::max(loose, tight) > kLeastFurtherGain;
      if (has_threads && tight >= loose) tiles = first;
    }
    std::vector<Plan> plans = has_tiles ? unit_plans(tiles) : std::vector<Plan>{};
    if (const auto quads = has_tiles ? with_quads(empty_) : std::nullopt)
      plans.push_back(plan_of({kQuadsName, *quads, tiles.cycles, tiles.crossover}, true));
    if (tiles.draft.changes_loops()) plans.push_back(plan_of(tiles, has_tiles));
    if (threads) plans.push_back(plan_of(*threads, has_threads));
    return plans;
  }

 private:
  bool is_always_brief() const {
    for (size_t call = 0; call < calls_.count; ++call) {
      if (written_[call] >= kLeastCycles) return false;
    }
    return true;
  }

  Amounts source_cycles(const Calls& calls) const {
    return estimate(source_, empty_.machine(), calls, Stage::Source).cycles;
  }

  Entry entered(const std::string& name, const Draft& draft, const Calls& calls,
                const Amounts& other) const {
    Entry entry{name, draft};
    if (!draft.changes_loops()) return entry;
    entry.cycles = estimate(draft.kernel(), draft.machine(), calls, Stage::Finished).cycles;
    if (name != kThreadsName && !has_vector_code(draft.kernel())) entry.cycles *= kDoubt;
    // The same loops in the same order gain no more than their threads do.
    if (only_shares_out(draft.schedule()))
      entry.cycles = max(entry.cycles, other / speedup_of(calls.values.at(kThreads)));
    entry.crossover =
        find_crossover(source_, draft.kernel(), calls, entry.cycles, other, name == kThreadsName);
    return entry;
  }

  bool wins(const Entry& entry, double least_gain) const {
    return entry.crossover.gain > least_gain &&
           (!source_.needs_threads || shares_main_work(entry.draft.kernel()));
  }

  // Planning takes time, so this first asks what the source would take on any number of threads.
  bool threads_may_win(const Entry& tiles) const {
    if (source_.needs_threads) return false;
    if (!wins(tiles, kLeastGain)) return true;
    const Amounts ideal = min(written_, written_ / speedup_of(calls_.values.at(kThreads)) +
                                            4 * empty_.machine().costs().team);
    const Entry first = above(tiles, ideal);
    return !wins(first, kLeastFurtherGain) ||
           further_gain(tiles, first, ideal) > 1.5 * kLeastFurtherGain;
  }

  // The same plan, for the calls in which it beats `floor`.
  Entry above(Entry entry, const Amounts& floor) const {
    entry.crossover =
        find_crossover(source_, entry.draft.kernel(), calls_, entry.cycles, floor, false);
    return entry;
  }

  // What it gains to have `floor` behind the tiles, and not just the source.
  double further_gain(const Entry& alone, const Entry& first, const Amounts& floor) const {
    const Amounts ratios = blend(alone.crossover.runs, alone.cycles, written_) /
                           blend(first.crossover.runs, first.cycles, floor);
    double sum = 0;
    for (size_t call = 0; call < calls_.common(); ++call) sum += std::log(ratios[call]);
    return sum / static_cast<double>(calls_.common());
  }

  std::vector<Plan> unit_plans(const Entry& tiles) const {
    std::vector<Plan> plans;
    for (const std::string& size : unit_sizes(empty_)) {
      const Calls calls = with_value(source_, calls_, size, 1);
      const Amounts written = source_cycles(calls);
      const step::Condition& condition = tiles.crossover.condition;
      const Amounts is_general =
          condition.bounds.empty() ? 1 : at_least(evaluate(condition.margin(), calls.values), 0);
      const Amounts general = blend(
          is_general,
          estimate(tiles.draft.kernel(), empty_.machine(), calls, Stage::Finished).cycles, written);
      const Entry unit =
          entered(unit_name(size), with_unit_size(empty_, size), calls, min(written, general));
      if (unit.draft.changes_loops()) plans.push_back(plan_of(unit, wins(unit, kLeastFurtherGain)));
    }
    return plans;
  }

  static Plan plan_of(Entry entry, bool is_chosen) {
    const Crossover& own = entry.crossover;
    if (is_chosen) {
      entry.draft.add(
          step::Fallback{std::max(own.least_work, kLeastWork), own.least_threads, own.condition});
    }
    return finished(entry.draft, entry.name, is_chosen);
  }

  const Kernel& source_;
  Draft empty_;
  Calls calls_;
  Amounts written_;
};

// Without the source's loops to fall back on, the last variant takes all calls.
std::vector<Plan> plan_variants(const Draft& empty) {
  std::vector<Plan> plans;
  for (const std::string& size : unit_sizes(empty))
    plans.push_back(finished(with_unit_size(empty, size), unit_name(size)));
  if (const step::Condition condition = many_rows_condition(empty); !condition.bounds.empty()) {
    Draft chained = empty;
    chained.apply_only_when(text::parse_term(condition.text()));
    plans.push_back(finished(with_tiles(chained, true), "tiles for many rows"));
  }
  if (const auto quads = with_quads(empty)) plans.push_back(finished(*quads, kQuadsName));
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
  std::vector<Plan> plans = {finished(*draft, wants_threads ? kThreadsName : "tiles")};
  if (auto quads = wants_threads ? std::nullopt : with_quads(empty)) {
    quads->add(step::Fallback{kLeastWork});
    plans.insert(plans.begin(), finished(*quads, kQuadsName));
  }
  return plans;
}

}  // namespace

bool only_shares_out(const Schedule& schedule) {
  static const Names steps = {"distribute", "expand",          "fallback",
                              "parallel",   "split_reduction", "tile"};
  return std::ranges::all_of(schedule.steps,
                             [](const Step& step) { return contains(steps, step.call.text); });
}

std::vector<Plan> compare_plans(const Kernel& kernel, const Machine& machine) {
  if (kernel.has_original_loops && kernel.requested_tiles.empty()) require_work(kernel, kLeastWork);
  const Draft empty(kernel, machine);
  if (kernel.has_original_loops && empty.kernel().body.nodes.empty())
    throw NothingToGain("nothing reads what it computes");
  if (!kernel.has_original_loops) return plan_variants(empty);
  if (empty.is_eager() || !kernel.requested_tiles.empty()) return plan_as_asked(empty);
  return Contest(kernel, machine).run();
}

std::vector<Plan> chosen_plans(const Kernel& kernel, const std::vector<Plan>& compared) {
  std::vector<Plan> chosen = filtered(compared, [](const Plan& own) { return own.is_chosen; });
  if (!chosen.empty()) return chosen;
  if (compared.empty()) throw obstacle_in(kernel);
  if (!kernel.needs_threads)
    throw NothingToGain("no plan is estimated to gain enough over what the C compiler makes of it");
  if (shares_main_work(compared.front().kernel))
    throw NothingToGain("its OpenMP pragma runs it on threads, and the C compiler does the rest");
  throw NothingToGain(
      "its OpenMP pragma runs it on threads, which tiles could only do with --reassociate or with "
      "fewer dependences");
}

}  // namespace tilewright::plan
