#include "exec/bench.h"

#include <sched.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace tilewright::exec {
namespace {

constexpr double kDefaultWork = 5e8;
constexpr double kDefaultBytes = 128e6;
constexpr double kShortestRun = 0.05;
// A slow variant sits out further rounds once it has this many runs and seconds.
constexpr size_t kFewestRuns = 3;
constexpr double kEnoughSeconds = 2;

Sizes default_sizes(const SizeChooser& chooser) {
  int64_t value = 7;
  for (int64_t next = value; next < INT32_MAX / 4; next = (next + (next / 8) + 2) | 1) {
    const Sizes sizes = chooser.near(next);
    if (chooser.work(sizes) > kDefaultWork || chooser.bytes(sizes) > kDefaultBytes) break;
    value = next;
  }
  return chooser.near(value);
}

// The last variant's threads may belong to another library, and spin for a while after their work.
void wait_until_idle() {
  constexpr int kMostNaps = 25;
  for (int nap = 0; nap < kMostNaps; ++nap) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (std::clock() - before < CLOCKS_PER_SEC / 100) return;
  }
}

enum class Role : std::uint8_t { Original, Peer, Optimized };

struct Variant {
  Role role;
  Build build;
  Timing timing;
  int calls = 1;
  double total = 0;
};

class Bench {
 public:
  Bench(const Subject& subject, const BenchOptions& options, Workspace& workspace)
      : subject_(subject),
        options_(options),
        workspace_(workspace),
        chooser_(subject, options.sizes),
        sizes_(default_sizes(chooser_)),
        fresh_(make_data()),
        expected_(make_data()),
        data_(make_data()),
        result_{chooser_.describe(sizes_), chooser_.operations(sizes_)} {}

  Benchmark run() {
    build_variants();
    std::erase_if(variants_, [&](const Variant& variant) { return crashes_as_peer(variant); });
    check_bits();
    std::erase_if(variants_, [&](Variant& variant) { return !warm_up(variant); });
    for (int round = 0; round < options_.runs; ++round) {
      for (Variant& variant : variants_) {
        if (variant.timing.seconds.size() >= kFewestRuns && variant.total > kEnoughSeconds)
          continue;
        const double seconds = time(variant.build, variant.calls);
        variant.total += seconds;
        variant.timing.seconds.push_back(seconds / variant.calls);
      }
    }
    for (Variant& variant : variants_) {
      std::ranges::sort(variant.timing.seconds);
      variant.timing.scratch_bytes = variant.build.scratch_bytes(data_, options_.threads);
    }
    result_.timings = mapped(variants_, &Variant::timing);
    return result_;
  }

 private:
  Data make_data() const {
    return {subject_.kernel, chooser_, sizes_, Data::Placement::WithMargins};
  }

  void add(Role role, const std::string& name, const std::string& source,
           const Compiler& compiler) {
    variants_.push_back({role,
                         Build(name, subject_, source, compiler, workspace_),
                         {name, role == Role::Optimized}});
  }

  void build_variants() {
    const Compiler& first = options_.compilers.front();
    add(Role::Original, (subject_.kernel.is_function ? "untiled, " : "as written, ") + first.text(),
        subject_.original, first);
    try {
      // Polly calls GNU's OpenMP library.
      add(Role::Peer, "Polly", subject_.original,
          {{"clang-19", "-O3", "-march=native", "-mllvm", "-polly", "-mllvm", "-polly-parallel"},
           {"-lgomp"}});
    } catch (const Error&) {
      result_.notes.emplace_back(
          "Polly is left out: clang-19 is missing, or cannot build the file with it");
    }
    for (const auto& [name, statement] : options_.peers) {
      Compiler linked = first;
      append(linked.libraries, options_.peer_flags);
      add(Role::Peer, name, subject_.with_statement(statement), linked);
    }
    for (const Compiler& compiler : options_.compilers) {
      add(Role::Optimized, "tilewright, " + compiler.text(), subject_.optimized, compiler);
    }
    for (const auto& [name, source] : options_.rivals)
      add(Role::Optimized, "tilewright, " + name, source, first);
  }

  bool crashes_as_peer(const Variant& variant) {
    if (variant.role != Role::Peer || survives([&] { variant.build.run(data_, options_.threads); }))
      return false;
    result_.notes.push_back(variant.build.name() + " is left out: its code crashes");
    return true;
  }

  void check_bits() {
    const Compiler exact = options_.compilers.front().without_contraction();
    const Build original("the original code", subject_, subject_.original, exact, workspace_);
    const Build optimized("the optimized code", subject_, subject_.optimized, exact, workspace_);
    workspace_.announce(original.name());
    original.run(expected_, 1);
    workspace_.announce(optimized.name());
    result_.tiles_ran = optimized.run(data_, options_.threads);
    if (const auto difference = data_.difference(expected_, subject_.tolerance())) {
      fail_at(subject_.location, "the optimized code is wrong at {}: {}", result_.sizes,
              *difference);
    }
  }

  // Also checks the result. Returns false for a peer whose result is wrong.
  bool warm_up(Variant& variant) {
    double seconds = time(variant.build, 1);
    const auto difference = data_.difference(expected_, Subject::kRoundings);
    // Where fusing alone changes the original this much, only the check of the bits can tell.
    if (difference && variant.role == Role::Original) is_sensitive_ = true;
    if (difference && !is_sensitive_) {
      const std::string message =
          fmt::format("{} is wrong at {}: {}", variant.build.name(), result_.sizes, *difference);
      if (variant.role == Role::Optimized) throw Error(message, subject_.location);
      result_.notes.push_back(message);
      return false;
    }
    while (seconds < kShortestRun / 2) {
      variant.calls = static_cast<int>(
          std::min(std::ceil(variant.calls * kShortestRun / seconds), variant.calls * 100.0));
      seconds = time(variant.build, variant.calls);
    }
    return true;
  }

  double time(const Build& build, int calls) {
    workspace_.announce(build.name());
    wait_until_idle();
    data_.restore(fresh_);
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) build.run(data_, options_.threads);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const Subject& subject_;
  const BenchOptions& options_;
  Workspace& workspace_;
  SizeChooser chooser_;
  Sizes sizes_;
  Data fresh_;
  Data expected_;
  Data data_;
  Benchmark result_;
  std::vector<Variant> variants_;
  bool is_sensitive_ = false;
};

}  // namespace

double Timing::quantile(double fraction) const {
  const double place = fraction * static_cast<double>(seconds.size() - 1);
  return std::lerp(seconds[static_cast<size_t>(std::floor(place))],
                   seconds[static_cast<size_t>(std::ceil(place))], place - std::floor(place));
}

Benchmark bench(const Subject& subject, const BenchOptions& options, Workspace& workspace) {
  const poly::InContext in_context(subject.context);
  // LLVM's OpenMP threads would otherwise spin for 200 ms after each run.
  setenv("KMP_BLOCKTIME", "5", 0);
  return Bench(subject, options, workspace).run();
}

int default_threads() {
  const char* wanted = std::getenv("OMP_NUM_THREADS");
  const long count = wanted == nullptr ? 0 : std::strtol(wanted, nullptr, 10);
  if (count > 0 && count <= CPU_SETSIZE) return static_cast<int>(count);
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace tilewright::exec
