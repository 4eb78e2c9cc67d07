#pragma once

#include <string>
#include <vector>

#include "harness/benchmark.h"
#include "harness/build.h"

namespace tilewright::harness {

/// Gives these sizes each of the values in turn. Without names, it takes all that are not fixed.
struct Sweep {
  Names sizes;
  std::vector<int64_t> values;
};

struct BenchOptions {
  /// A C statement that computes what the region does, from the region's variables.
  struct Peer {
    std::string name;
    std::string statement;
  };

  Sizes sizes;
  Sweep sweep;
  std::vector<int> thread_counts = {1};
  int runs = 9;

  /// The first builds every variant but Polly's. Each further one builds the optimized code again.
  std::vector<Compiler> compilers;
  std::vector<Peer> peers;
  Names peer_flags;

  /// The optimized sources that other schedules give, each with its name.
  std::vector<std::pair<std::string, std::string>> rivals;

  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
  std::function<void(const Benchmark&)> on_result = [](const Benchmark&) {};
};

/// Checks every variant's result, then times them in turns. Throws Error for a wrong result.
std::vector<Benchmark> bench(const Subject& subject, const BenchOptions& options,
                             Workspace& workspace);

}  // namespace tilewright::harness
