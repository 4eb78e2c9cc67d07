#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/pipeline.h"

namespace tilewright::exec {

/// A region or a function, as programs that can be run on their own. Each source defines
///
///     int tilewright_run(const long long *sizes, void *const *data, int threads);
///
/// which takes the kernel's sizes, and the addresses of its scalars and then its arguments, all in
/// the kernel's order. It returns 1 where the tiles ran. A function's source also defines
///
///     size_t tilewright_scratch(const long long *sizes, int threads);
struct Subject {
  Kernel kernel;  ///< Untiled, but with the requirements of the optimized code.
  Location location;
  std::map<std::string, int64_t> fixed_sizes;
  Names compiler_flags;
  std::string original;
  std::string optimized;

  /// The roundings by which the optimized code may differ, where an option allows that.
  double tolerance() const { return kernel.reassociates || kernel.approximates ? kRoundings : 0; }
  static constexpr double kRoundings = 4096;

  /// The source in which this C statement stands for the region.
  std::function<std::string(const std::string&)> with_statement;

  isl::ctx context = poly::context();  ///< The one in which to work on `kernel`.
};

/// One subject for each function or optimized region that has plain variables. They refer to
/// `translation`.
std::vector<Subject> subjects_of(const driver::Translation& translation,
                                 const Names& compiler_flags);

}  // namespace tilewright::exec
