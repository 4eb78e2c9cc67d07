#pragma once

#include <vector>

#include "harness/build.h"

namespace tilewright::harness {

struct VerifyOptions {
  Sizes sizes;  ///< Those that are fixed.
  Compiler compiler;
  std::vector<int> thread_counts = {1, 2, 3, 7};
  bool sanitizes = false;

  /// Where set, gives the command that runs just one case again.
  std::function<std::string(const Sizes&, int threads)> command_for;
};

struct Verified {
  int cases = 0;
  int tiled_cases = 0;  ///< In the others, the optimized code chose the original loops.
  int overlapping_cases = 0;
  int cases_changed_by_pragmas = 0;  ///< These were compared with the loops in their order.
  std::vector<int> reached;          ///< For each of the subject's paths, the cases that took it.
};

/// Runs the original and the optimized code at many sizes and thread counts, and compares bits.
/// Throws Error at the first difference.
Verified verify(const Subject& subject, const VerifyOptions& options, Workspace& workspace);

}  // namespace tilewright::harness
