#include "tune/tune.h"

#include <csignal>
#include <list>
#include <set>
#include <utility>

#include "harness/race.h"
#include "harness/timing.h"
#include "harness/verify.h"
#include "tune/alternatives.h"

namespace tilewright::harness {
namespace {

using Seconds = std::chrono::duration<double>;
using Verdict = Race::Result::Verdict;

constexpr int kRounds = 21;
constexpr int kFinalRounds = 61;
constexpr int kFewestRounds = 7;
constexpr int kRefused = 1;
constexpr int kNotBuilt = 2;

volatile std::sig_atomic_t is_interrupted = 0;

void interrupt(int /*signal*/) {
  is_interrupted = 1;
}

Clock::time_point from_now(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

// A schedule, and how it came from the first one.
struct Entry {
  Schedule schedule;
  std::string library;
  Names changes;
  double speed_up = 1;
};

class Tuner {
 public:
  Tuner(const Subject& subject, const TuneOptions& options, Workspace& workspace)
      : subject_(subject),
        options_(options),
        workspace_(workspace),
        end_(Clock::now() + options.budget),
        chooser_(subject, options.sizes),
        sizes_(chooser_.large()),
        known_(sizes_.begin(), sizes_.end()),
        race_(subject, chooser_, sizes_, options.threads, workspace),
        result_{subject.schedules, chooser_.describe(sizes_)} {
    known_.try_emplace("threads", options.threads);
    for (const auto& [spelling, name] : subject.kernel.renamed) {
      if (sizes_.contains(name)) known_[spelling] = sizes_.at(name);
    }
    variant_ = variant_for(subject.schedules, known_);
  }

  Tuned run() {
    start();
    // The rest is for the last measurement and check.
    const Clock::time_point search_end = end_ - (options_.budget / 7);
    while (is_interrupted == 0 && from_now(build_seconds_) < search_end && try_batch(search_end)) {
    }
    if (!best_.changes.empty() && (is_interrupted != 0 || confirm())) {
      result_.schedules = with_best();
      result_.changes = best_.changes;
      result_.speed_up = best_.speed_up;
    }
    result_.is_interrupted = is_interrupted != 0;
    return result_;
  }

 private:
  void start() {
    options_.on_progress("building the first schedule");
    first_ = {subject_.schedules.at(variant_), workspace_.new_file(".so")};
    best_ = first_;
    const Clock::time_point before = Clock::now();
    try {
      build_library(first_.library, "the optimized code", subject_,
                    subject_.with_schedules({first_.schedule}), options_.compiler);
    } catch (const Error&) {
      if (is_interrupted == 0) throw;
    }
    if (is_interrupted != 0) return;
    build_seconds_ = Seconds(Clock::now() - before).count();
    const Race::Result alone =
        race_.run(first_.library, first_.library, 1, false, Clock::time_point::max());
    if (alone.verdict != Verdict::Timed && is_interrupted == 0)
      fail_at(subject_.location, "the optimized code fails at {}; run 'tilewright verify'",
              result_.sizes);
    result_.seconds = alone.seconds;
    seen_ = {print(first_.schedule)};
    plans_ = other_plans(subject_.untiled, subject_.machines.front(), known_);
    edits_ = edits_of(best_.schedule, subject_.untiled, known_);
  }

  // What has gained is tried again first, and what has lost last.
  int priority(const Alternative& candidate) const {
    const auto known = scores_.find(candidate.change);
    return candidate.tier + (known == scores_.end() ? 0 : known->second);
  }

  std::optional<Entry> next_candidate() {
    const auto by_priority = [&](const Alternative& own) { return priority(own); };
    while (is_interrupted == 0 && (!plans_.empty() || !edits_.empty())) {
      const auto plan = std::ranges::min_element(plans_, {}, by_priority);
      const auto edit = std::ranges::min_element(edits_, {}, by_priority);
      const bool is_plan =
          edits_.empty() || (!plans_.empty() && priority(*plan) <= priority(*edit));
      const Alternative candidate = is_plan ? *plan : *edit;
      (is_plan ? plans_ : edits_).erase(is_plan ? plan : edit);
      Entry entry{.changes = is_plan ? Names{} : best_.changes};
      entry.changes.push_back(candidate.change);
      try {
        entry.schedule = candidate.make();
      } catch (const Error&) {
        ++result_.refused;
        continue;
      }
      entry.schedule.condition = first_.schedule.condition;
      if (seen_.insert(print(entry.schedule)).second) return entry;
    }
    return std::nullopt;
  }

  int build(const Entry& entry) const {
    std::string source;
    try {
      source = subject_.with_schedules({entry.schedule});
      build_library(entry.library, "a schedule", subject_, source, options_.compiler);
      return 0;
    } catch (const std::exception&) {
      return source.empty() ? kRefused : kNotBuilt;
    }
  }

  // All cores build, and then nothing else runs while the results are timed.
  bool try_batch(Clock::time_point limit) {
    constexpr int kLargestBatch = 8;
    std::vector<Entry> batch;
    std::list<Child> builds;
    while (std::cmp_less(batch.size(), std::min(default_threads(), kLargestBatch))) {
      std::optional<Entry> entry = next_candidate();
      if (!entry) break;
      entry->library = workspace_.new_file(".so");
      batch.push_back(*entry);
      builds.emplace_back([&] { return build(*entry); });
    }
    const Clock::time_point build_limit = std::min(from_now(5 + (5 * build_seconds_)), limit);
    std::vector<std::optional<int>> statuses;
    for (const Child& child : builds)
      statuses.push_back(is_interrupted == 0 ? child.wait(build_limit) : std::nullopt);
    builds.clear();
    for (size_t index = 0; index < batch.size() && is_interrupted == 0 && Clock::now() < limit;
         ++index) {
      scores_[batch[index].changes.back()] += 3;
      if (statuses[index] == 0) {
        challenge(batch[index], limit);
      } else if (statuses[index] == kRefused) {
        ++result_.refused;
      } else {
        note_fault(batch[index], statuses[index] ? "does not build" : "takes too long to build");
      }
    }
    return !batch.empty();
  }

  void note_fault(const Entry& entry, const char* fault) {
    result_.faults.push_back(fmt::format("with {}, it {}", joined(entry.changes, " and "), fault));
  }

  // Slow kernels get fewer rounds.
  int rounds_in(double seconds, int most) const {
    return static_cast<int>(
        std::clamp<double>(seconds / (2 * result_.seconds), kFewestRounds, most));
  }

  Clock::time_point patience(int rounds) const {
    return from_now(2 + ((2 * rounds + 4) * 3 * std::max(result_.seconds, 0.02)));
  }

  bool agrees_without_contraction(const Entry& entry) {
    const Names libraries = {workspace_.new_file(".so"), workspace_.new_file(".so")};
    try {
      for (const std::string& library : libraries) {
        const Schedule& schedule = library == libraries.front() ? first_.schedule : entry.schedule;
        build_library(library, "a schedule", subject_, subject_.with_schedules({schedule}),
                      options_.compiler.without_contraction());
      }
    } catch (const Error&) {
      return false;
    }
    const Race::Result race = race_.run(libraries[0], libraries[1], 1, false, patience(1));
    return race.verdict == Verdict::Timed && !race.is_doubtful;
  }

  void challenge(Entry entry, Clock::time_point limit) {
    options_.on_progress(fmt::format("{:.0f} s left, {} timed, best {:.2f}x; trying {}",
                                     Seconds(end_ - Clock::now()).count(), result_.timed,
                                     best_.speed_up, entry.changes.back()));
    const int rounds = rounds_in(1.5, kRounds);
    const Race::Result race =
        race_.run(best_.library, entry.library, rounds, true, std::min(patience(rounds), limit));
    if (race.verdict == Verdict::Timed) ++result_.timed;
    if (race.verdict == Verdict::Wrong) note_fault(entry, "gives another result");
    if (race.verdict == Verdict::Crashed) note_fault(entry, "crashes");
    if (race.verdict == Verdict::Stopped && is_interrupted == 0 && Clock::now() < limit)
      note_fault(entry, "hangs");
    if (!race.is_clear_win()) return;
    if (race.is_doubtful && !agrees_without_contraction(entry)) {
      if (is_interrupted == 0) note_fault(entry, "gives another result");
      return;
    }
    scores_[entry.changes.back()] = -1;
    entry.speed_up = best_.speed_up / race.ratio;
    best_ = entry;
    edits_ = edits_of(best_.schedule, subject_.untiled, known_);
  }

  std::vector<Schedule> with_best() const {
    std::vector<Schedule> schedules = subject_.schedules;
    schedules.at(variant_) = best_.schedule;
    return schedules;
  }

  // The best of many noisy figures is too good, so the winner must win once more.
  bool confirm() {
    options_.on_progress("measuring the winner again");
    const int rounds = rounds_in(Seconds(options_.budget).count() / 20, kFinalRounds);
    const Race::Result race =
        race_.run(first_.library, best_.library, rounds, false, patience(rounds));
    if (is_interrupted != 0) return true;
    if (!race.is_clear_win()) return false;
    best_.speed_up = 1 / race.ratio;
    result_.seconds = race.seconds;
    options_.on_progress("verifying the winner");
    const Child check([&] {
      try {
        Subject tuned = subject_;
        tuned.optimized = subject_.with_schedules(with_best());
        verify(tuned,
               {.compiler = options_.compiler.with({"-O1"}), .thread_counts = {options_.threads}},
               workspace_);
        return 0;
      } catch (const std::exception&) {
        return 1;
      }
    });
    if (check.wait(from_now(60 + (20 * build_seconds_))) == 0 || is_interrupted != 0) return true;
    note_fault(best_, "fails to verify");
    return false;
  }

  const Subject& subject_;
  const TuneOptions& options_;
  Workspace& workspace_;
  Clock::time_point end_;
  SizeChooser chooser_;
  Sizes sizes_;
  IndexValues known_;
  Race race_;
  Tuned result_;
  size_t variant_ = 0;  // The one that runs at these sizes.
  Entry first_;
  Entry best_;
  double build_seconds_ = 0;
  std::vector<Alternative> plans_;
  std::vector<Alternative> edits_;
  std::set<std::string> seen_;
  std::map<std::string, int> scores_;
};

}  // namespace

Tuned tune(const Subject& subject, const TuneOptions& options, Workspace& workspace) {
  const poly::InContext in_context(subject.context);
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, interrupt));
  if (is_interrupted != 0) return {.schedules = subject.schedules, .is_interrupted = true};
  request_pinned_threads();
  return Tuner(subject, options, workspace).run();
}

}  // namespace tilewright::harness
