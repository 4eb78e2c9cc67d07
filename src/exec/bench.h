#pragma once

#include <string>
#include <vector>

#include "exec/build.h"

namespace tilewright::exec {

struct BenchOptions {
  /// A C statement that computes what the region does, from the region's variables.
  struct Peer {
    std::string name;
    std::string statement;
  };

  Sizes sizes;
  int threads = 1;
  int runs = 9;

  /// The first builds every variant but Polly's. Each further one builds the optimized code again.
  std::vector<Compiler> compilers;
  std::vector<Peer> peers;
  Names peer_flags;

  /// The optimized sources that other schedules give, each with its name.
  std::vector<std::pair<std::string, std::string>> rivals;
};

struct Timing {
  std::string name;
  bool is_optimized = false;
  std::vector<double> seconds;  ///< Of one call, in each run, sorted.
  size_t scratch_bytes = 0;

  double quantile(double fraction) const;
  double median() const { return quantile(0.5); }

  /// The interquartile range over the median.
  double spread() const { return (quantile(0.75) - quantile(0.25)) / median(); }
};

struct Benchmark {
  std::string sizes;
  double operations = 0;
  bool tiles_ran = false;
  std::vector<Timing> timings;  ///< The original first.
  Names notes;                  ///< Why a variant is missing.
};

/// Checks every variant's result, then times them in turns. Throws Error for a wrong result.
Benchmark bench(const Subject& subject, const BenchOptions& options, Workspace& workspace);

/// The number of threads that OpenMP would use here.
int default_threads();

}  // namespace tilewright::exec
