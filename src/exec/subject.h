#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/pipeline.h"

namespace tilewright::exec {

/// A region as programs that can be run on their own. Each source defines
///
///     int tilewright_run(const long long *sizes, void *const *data, int threads);
///
/// which takes the kernel's sizes, and the addresses of its scalars and then its arguments, all in
/// the kernel's order. It returns 1 where the tiles ran.
struct Subject {
  Kernel kernel;  ///< Before any transform.
  Location location;
  std::map<std::string, int64_t> fixed_sizes;
  Names compiler_flags;
  std::string original;
  std::string optimized;

  /// The source in which this C statement stands for the region.
  std::function<std::string(const std::string&)> with_statement;
};

/// One subject for each optimized region. They refer to `program`.
std::vector<Subject> subjects_of(const driver::Program& program, const Names& compiler_flags);

}  // namespace tilewright::exec
