#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/pipeline.h"

namespace tilewright::harness {

/// A region or a function, as programs that can be run on their own. Each source defines
///
///     int tilewright_run(const long long *sizes, void *const *data, int threads, int copies);
///
/// `sizes` holds the kernel's sizes, and then the bytes of each of its arguments. `data` holds the
/// addresses of its scalars and then its arguments. An array that is part of a struct, or that a
/// called function names, is copied in and out where `copies` is set. It returns 1 where the tiles
/// ran. A function's source also defines
///
///     size_t tilewright_scratch(const long long *sizes, int threads);
struct Subject {
  /// Untiled, but with what the optimized code and the surroundings require of the sizes.
  Kernel kernel;
  Location location;
  std::map<std::string, int64_t> fixed_sizes;
  std::map<std::string, std::string> spellings;  ///< The user's text for names in the kernel.
  clang_c::Surroundings surroundings;
  Names compiler_flags;
  std::string original;
  std::string optimized;
  Names paths;  ///< Where `optimized` is traced, what each of its flags stands for.

  /// The roundings by which the optimized code may differ, where an option allows that.
  double tolerance() const { return kernel.reassociates || kernel.approximates ? kRoundings : 0; }
  static constexpr double kRoundings = 4096;

  Names steering;  ///< The arguments whose values pick elements or end loops.
  Kernel untiled;  ///< As schedules take it.
  Kernel tiled;    ///< The last variant of `optimized`.
  std::vector<Machine> machines;
  std::vector<Schedule> schedules;  ///< Those that gave `optimized`.

  /// The source that other schedules give. Throws Error where they are refused.
  std::string with_schedules(const std::vector<Schedule>& others) const;
  std::function<std::string(const codegen::Versions&)> with_versions;

  /// The source in which this C statement stands for the region.
  std::function<std::string(const std::string&)> with_statement;

  isl::ctx context = poly::context();  ///< The one in which to work on the kernels.
  std::shared_ptr<const void> owned;   ///< What those functions refer to, besides the translation.
};

/// One subject for each function or optimized region. They refer to `translation`.
/// Traced code notes the paths that it takes, and uses its tiles and threads at every size.
std::vector<Subject> subjects_of(const driver::Translation& translation,
                                 const Names& compiler_flags, bool traces = false);

}  // namespace tilewright::harness
