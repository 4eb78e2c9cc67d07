#include "harness/bench.h"

#include "harness/problem.h"
#include "harness/roof.h"
#include "harness/timing.h"
#include "support/memory.h"

namespace tilewright::harness {
namespace {

constexpr double kRunSeconds = 0.05;
// A slow variant sits out further rounds once it has this many runs and seconds.
constexpr size_t kFewestRuns = 3;
constexpr double kEnoughSeconds = 2;

enum class Role : std::uint8_t { Original, Peer, Optimized };

struct Variant {
  Role role;
  Build build;
};

struct Point {
  SizeChooser chooser;
  Sizes sizes;
  int64_t swept = 0;
};

std::vector<Point> points_of(const Subject& subject, const BenchOptions& options) {
  const SizeChooser chooser(subject, options.sizes);
  if (options.sweep.values.empty()) return {{chooser, chooser.large()}};
  return mapped(options.sweep.values, [&](int64_t value) {
    if (options.sweep.sizes.empty()) return Point{chooser, chooser.near(value), value};
    Sizes fixed = options.sizes;
    for (const std::string& size : options.sweep.sizes) fixed[size] = value;
    // The other sizes stay the same along the sweep.
    Sizes largest = fixed;
    for (const std::string& size : options.sweep.sizes)
      largest[size] = std::ranges::max(options.sweep.values);
    const SizeChooser own(subject, fixed);
    Sizes wanted = SizeChooser(subject, largest).large();
    std::erase_if(wanted,
                  [&](const auto& entry) { return !contains(own.free_sizes(), entry.first); });
    return Point{own, own.near(wanted), value};
  });
}

// The widest floats that it writes decide how many lanes the peak has.
int element_bytes(const Kernel& kernel) {
  int bytes = sizeof(float);
  for (const Statement& statement : statements_in(kernel.body))
    bytes = std::max(bytes, statement.value->type.bytes());
  return bytes;
}

double traffic(const Subject& subject, const Point& point) {
  const Kernel& kernel = subject.kernel;
  double bytes = point.chooser.bytes(point.sizes);
  for (const std::string& name : kernel.arguments) {
    const bool is_read =
        kernel.is_function
            ? std::ranges::find(kernel.parameters, name, &Parameter::name)->role ==
                  Parameter::Role::InPlace
            : std::ranges::any_of(statements_in(kernel.body),
                                  [&](const Statement& own) { return own.reads(name); });
    if (is_read && writes_to(kernel.body, name)) bytes += point.chooser.bytes(name, point.sizes);
  }
  return bytes;
}

class Bench {
 public:
  Bench(const Subject& subject, const BenchOptions& options, Workspace& workspace)
      : subject_(subject),
        options_(options),
        workspace_(workspace),
        points_(fitting(points_of(subject, options))),
        exact_original_(reference()),
        exact_optimized_(
            build("the optimized code", subject.optimized, first().without_contraction())),
        roof_(first(), workspace) {}

  std::vector<Benchmark> run() {
    build_variants();
    std::erase_if(variants_, [&](const Variant& variant) { return crashes_as_peer(variant); });
    std::vector<Benchmark> results;
    for (const Point& point : points_) {
      options_.on_progress("checking at " + point.chooser.describe(point.sizes));
      Problem problem(subject_, point.chooser, point.sizes);
      workspace_.announce(exact_original_.name());
      exact_original_.run(problem.expected, 1);
      for (const int threads : options_.thread_counts) {
        results.push_back(measure(point, problem, threads));
        options_.on_result(results.back());
      }
    }
    return results;
  }

 private:
  struct Contender {
    const Build* build;
    Timing timing;
    int calls = 1;
    double total = 0;
  };

  static std::vector<Point> fitting(std::vector<Point> points) {
    for (const Point& point : points)
      require_memory(point.chooser.bytes(point.sizes),
                     "the arrays at " + point.chooser.describe(point.sizes));
    return points;
  }

  const Compiler& first() const { return options_.compilers.front(); }

  Build build(const std::string& name, const std::string& source, const Compiler& compiler) const {
    options_.on_progress("building " + name);
    return {name, subject_, source, compiler, workspace_};
  }

  // A pragma whose promise is broken would leave the result undefined.
  Build reference() const {
    const Compiler exact = first().without_contraction();
    const std::string library = workspace_.new_file(".so");
    if (!subject_.kernel.is_function && build_sequential_library(library, subject_, exact))
      return {"the original code", library};
    return build("the original code", subject_.original, exact);
  }

  void add(Role role, const std::string& name, const std::string& source,
           const Compiler& compiler) {
    variants_.push_back({role, build(name, source, compiler)});
  }

  void build_variants() {
    add(Role::Original,
        (subject_.kernel.is_function ? "untiled, " : "as written, ") + first().text(),
        subject_.original, first());
    try {
      // Polly calls GNU's OpenMP library.
      add(Role::Peer, "Polly", subject_.original,
          {{"clang-19", "-O3", "-march=native", "-mllvm", "-polly", "-mllvm", "-polly-parallel"},
           {"-lgomp"}});
    } catch (const Error&) {
      notes_.emplace_back(
          "Polly is left out: clang-19 is missing, or cannot build the file with it");
    }
    for (const auto& [name, statement] : options_.peers)
      add(Role::Peer, name, subject_.with_statement(statement), first().with(options_.peer_flags));
    for (const Compiler& compiler : options_.compilers)
      add(Role::Optimized, "tilewright, " + compiler.text(), subject_.optimized, compiler);
    for (const auto& [name, source] : options_.rivals)
      add(Role::Optimized, "tilewright, " + name, source, first());
  }

  bool crashes_as_peer(const Variant& variant) {
    if (variant.role != Role::Peer) return false;
    options_.on_progress("trying " + variant.build.name());
    const Child trial([&] {
      for (const Point& point : points_) {
        variant.build.run(Data(subject_, point.chooser, point.sizes, Data::Placement::WithMargins),
                          std::ranges::max(options_.thread_counts));
      }
      return 0;
    });
    if (trial.wait() == 0) return false;
    notes_.push_back(variant.build.name() + " is left out: its code crashes");
    return true;
  }

  // Unpinned, since this may start an OpenMP library.
  bool run_once(const Build& build, Problem& problem, int threads) const {
    const KeptAffinity kept;
    workspace_.announce(build.name());
    problem.data.restore(problem.fresh);
    return build.run(problem.data, threads);
  }

  // Where rounding alone moves the result far, only the check of the bits can tell.
  std::vector<Contender> checked(Problem& problem, Benchmark& result) const {
    result.tiles_ran = run_once(exact_optimized_, problem, result.threads);
    if (const auto difference = problem.data.difference(problem.expected, subject_.tolerance());
        difference && (result.tiles_ran || subject_.kernel.is_function))
      fail_at(subject_.location, "the optimized code is wrong at {}: {}", result.sizes,
              *difference);
    std::vector<Contender> contenders;
    std::optional<bool> sensitive;
    for (const Variant& variant : variants_) {
      const Build& build = variant.build;
      const auto start = Clock::now();
      run_once(build, problem, result.threads);
      const bool is_long = Clock::now() - start > std::chrono::duration<double>(8 * kRunSeconds);
      const auto difference = problem.data.difference(problem.expected, Subject::kRoundings);
      if (difference && !sensitive) {
        sensitive = variant.role == Role::Original || problem.is_sensitive(exact_original_);
        if (*sensitive)
          result.notes.emplace_back(
              "rounding alone moves this result far, so only the builds without contraction were "
              "compared");
      }
      if (difference && !sensitive.value_or(false)) {
        const std::string message =
            fmt::format("{} is wrong at {}: {}", build.name(), result.sizes, *difference);
        if (variant.role == Role::Optimized) throw Error(message, subject_.location);
        result.notes.push_back(message);
        continue;
      }
      contenders.push_back({&build,
                            {build.name(),
                             variant.role == Role::Optimized,
                             {},
                             build.scratch_bytes(problem.data, result.threads)},
                            is_long ? 1 : calls_in(kRunSeconds, [&] {
                              build.run(problem.data, result.threads, false);
                            })});
    }
    return contenders;
  }

  void time(Contender& contender, Problem& problem, int threads) const {
    if (contender.timing.seconds.size() >= kFewestRuns && contender.total > kEnoughSeconds) return;
    workspace_.announce(contender.build->name());
    wait_until_idle();
    problem.data.restore(problem.fresh);
    const double seconds = seconds_of([&] {
      for (int call = 0; call < contender.calls; ++call)
        contender.build->run(problem.data, threads, false);
    });
    contender.total += seconds;
    contender.timing.seconds.push_back(seconds / contender.calls);
  }

  Benchmark measure(const Point& point, Problem& problem, int threads) {
    Benchmark result{.file = subject_.location.file,
                     .line = subject_.location.line,
                     .kernel = subject_.kernel.name,
                     .sizes = point.chooser.describe(point.sizes),
                     .swept = point.swept,
                     .threads = threads,
                     .is_function = subject_.kernel.is_function,
                     .operations = point.chooser.operations(point.sizes),
                     .bytes = traffic(subject_, point),
                     .notes = notes_};
    std::vector<Contender> contenders = checked(problem, result);
    std::vector<double> peaks;
    for (int round = 1; round <= options_.runs; ++round) {
      options_.on_progress(fmt::format("timing at {} on {}, run {} of {}", result.sizes,
                                       plural(threads, "thread"), round, options_.runs));
      for (Contender& contender : contenders) time(contender, problem, threads);
      wait_until_idle();
      peaks.push_back(roof_.peak(threads));
    }
    if (!bandwidths_.contains(threads)) bandwidths_[threads] = roof_.bandwidth(threads);
    result.peak = quantile(peaks, 0.75) * sizeof(float) / element_bytes(subject_.kernel);
    result.bandwidth = bandwidths_.at(threads);
    result.timings = mapped(contenders, &Contender::timing);
    return result;
  }

  const Subject& subject_;
  const BenchOptions& options_;
  Workspace& workspace_;
  std::vector<Point> points_;
  Build exact_original_;
  Build exact_optimized_;
  Roof roof_;
  std::vector<Variant> variants_;
  Names notes_;
  std::map<int, double> bandwidths_;
};

}  // namespace

std::vector<Benchmark> bench(const Subject& subject, const BenchOptions& options,
                             Workspace& workspace) {
  const poly::InContext in_context(subject.context);
  request_pinned_threads();
  return Bench(subject, options, workspace).run();
}

}  // namespace tilewright::harness
