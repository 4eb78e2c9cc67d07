#pragma once

#include <string>
#include <vector>

#include "ir/expr.h"

namespace tilewright {

/// Dense row-major storage: an argument of the kernel, or a buffer that it allocates.
struct Tensor {
  struct Dimension {
    Index origin;  ///< The subscript of the first stored element.
    Index extent;  ///< Unused in the first dimension of an argument.
  };

  std::string name;
  Type type;
  std::string c_type;  ///< Tells `long` from `long long`, as C's aliasing rules do.
  std::vector<Dimension> dimensions;

  /// Rows end at a whole vector, and the lanes past the data may be read and written freely.
  bool has_vector_padding = false;

  /// The distance in elements from the start of the storage.
  Index offset_of(const std::vector<Index>& subscripts) const {
    Index offset;
    for (size_t index = 0; index < dimensions.size(); ++index) {
      offset = offset * dimensions[index].extent + subscripts[index] - dimensions[index].origin;
    }
    return offset;
  }
};

}  // namespace tilewright
