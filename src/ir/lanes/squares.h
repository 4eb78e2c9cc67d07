#pragma once

#include <span>

#include "ir/kernel/kernel.h"

namespace tilewright {

/// A copy of whole records, such as pixels, that lie side by side along one loop in the source and
/// along another in the target.
struct Transposition {
  Access target;  ///< The first field of each.
  Access source;
  std::string along_target;
  std::string along_source;
  int bytes = 0;  ///< Of a record.

  /// The records on each side of a square whose rows fit 16 bytes.
  int side() const;
};

/// `statements` are all of the nest's that lie in `outer`, which has `inner` right inside it.
/// Throws Refusal.
Transposition transposition_of(const Kernel& kernel, const Nest& nest,
                               std::span<const Statement> statements, const std::string& outer,
                               const std::string& inner);

}  // namespace tilewright
