#pragma once

#include <vector>

#include "exec/build.h"

namespace tilewright::exec {

struct Verified {
  int cases = 0;
  int tiled_cases = 0;  ///< In the others, the optimized code chose the original loops.
  std::vector<int> thread_counts;
};

/// Runs the original and the optimized code at many sizes and thread counts, and compares bits.
/// Throws Error at the first difference.
Verified verify(const Subject& subject, const Sizes& forced, const Compiler& compiler,
                Workspace& workspace);

}  // namespace tilewright::exec
