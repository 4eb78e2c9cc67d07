#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/lists.h"

// What `bench` has measured.
namespace tilewright::harness {

struct Timing {
  std::string name;
  bool is_optimized = false;
  std::vector<double> seconds;  ///< Of one call, in each run.
  size_t scratch_bytes = 0;

  double median() const;
  /// The interquartile range over the median.
  double spread() const;
};

/// One kernel at one set of sizes and one thread count.
struct Benchmark {
  /// Past this spread, the machine was too noisy to trust a median.
  static constexpr double kNoisy = 0.1;

  std::string file;
  int line = 0;
  std::string kernel;
  std::string sizes;
  int64_t swept = 0;  ///< The value of the sizes that were swept, if any.
  int threads = 1;
  bool is_function = false;
  bool tiles_ran = false;

  double operations = 0;
  double bytes = 0;      ///< Each argument once, or twice where it is read and written.
  double peak = 0;       ///< Operations a second, on elements of the kernel's width.
  double bandwidth = 0;  ///< Bytes a second.

  std::vector<Timing> timings;  ///< The original first.
  Names notes;                  ///< Why a variant is missing.

  /// The first optimized variant.
  const Timing& own() const;
  double speed(const Timing& timing) const { return operations / timing.median(); }
  double share_of_peak(const Timing& timing) const { return speed(timing) / peak; }
  double share_of_bandwidth(const Timing& timing) const {
    return bytes / timing.median() / bandwidth;
  }
  bool is_noisy() const;
};

/// An optimized variant, against the same one in an earlier run.
struct Change {
  std::string what;
  double ratio = 1;  ///< Its time over the old one.
  bool is_regression = false;
};

std::vector<Change> compare(const std::vector<Benchmark>& old,
                            const std::vector<Benchmark>& current);

}  // namespace tilewright::harness
