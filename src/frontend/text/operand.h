#pragma once

#include <optional>

#include "frontend/text/element_types.h"
#include "ir/kernel/kernel.h"
#include "ir/ops/view.h"

namespace tilewright::text {

/// What a tensor's name stands for: a view of a tensor, perhaps in another shape.
class Operand {
 public:
  Operand() = default;
  Operand(View view, Type type) : view_(std::move(view)), type_(type) {}
  static Operand of(const Tensor& whole);

  const std::string& tensor() const { return view_.tensor; }
  Type type() const { return type_; }
  std::vector<Index> shape() const { return reshape_ ? reshape_->shape : view_.shape(); }
  Access at(const std::vector<Index>& subscripts) const;

  /// Null where it is reshaped.
  const View* view() const { return reshape_ ? nullptr : &view_; }
  bool is_whole(const Kernel& kernel) const;

  /// Without its first dimensions, which have these subscripts.
  Operand rest(const std::vector<Index>& first) const;

  /// The same elements in row-major order. The kernel tests that there are as many.
  Operand reshaped(Kernel& kernel, const std::vector<Index>& wanted) const;

 private:
  struct Reshape {
    std::vector<Index> shape;
    std::vector<Index> subscripts;  // Of the view, in terms of `#0`, `#1`, ...
  };

  std::vector<Index> in_view(const std::vector<Index>& subscripts) const;

  View view_;
  Type type_;
  std::optional<Reshape> reshape_;
};

}  // namespace tilewright::text
