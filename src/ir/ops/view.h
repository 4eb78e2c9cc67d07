#pragma once

#include <vector>

#include "ir/core/tensor.h"
#include "tilewright/op.h"

namespace tilewright {

/// A strided part of a tensor, which may drop dimensions of size 1. It is a way to subscript the
/// tensor, and holds no data.
struct View {
  struct Axis {
    size_t dimension = 0;  ///< Of the tensor.
    int64_t stride = 1;
    Index extent;
  };

  std::string tensor;
  Type type;
  std::vector<Index> offsets;  ///< For each dimension of the tensor.
  std::vector<Axis> axes;

  static View of(const Tensor& whole);

  std::vector<Index> shape() const { return mapped(axes, &Axis::extent); }
  Access at(const std::vector<Index>& subscripts) const;
  Expr load(const std::vector<Index>& subscripts) const { return expr::load(type, at(subscripts)); }

  /// The box of the tensor that holds these elements of the view.
  Slice slice(const std::vector<Range>& elements) const;
};

}  // namespace tilewright
