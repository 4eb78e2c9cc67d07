#pragma once

#include <optional>
#include <vector>

#include "tilewright/index.h"

namespace tilewright::clang_c {

/// Recovers the dimensions of flat subscripts such as `i * n + j`.
class Strides {
 public:
  /// Notes the sizes by which `subscript` multiplies the loops.
  void observe(const Index& subscript, const Names& loops);

  /// The extent of each dimension after the first. Nothing where the strides do not nest.
  std::optional<std::vector<Index>> extents() const;

  /// One subscript for each dimension. With extents(), they give the same offset as `subscript`.
  std::vector<Index> split(const Index& subscript) const;

 private:
  std::vector<Index> strides_;  // Largest first, without the unit stride.
};

}  // namespace tilewright::clang_c
