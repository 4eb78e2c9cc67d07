#pragma once

#include "frontend/c/memory/indices.h"

namespace tilewright::clang_c {

/// Gives a tensor the dimensions that its flat subscripts imply, so that all become affine.
/// Throws a located Error where they cannot.
class Layout {
 public:
  Layout(Kernel& kernel, std::vector<Statement>& statements, const std::string& tensor);
  /// For a tensor that has taken over some accesses of another.
  Layout(const Layout& other, const std::string& tensor);

  void recover(Inputs& inputs, Indices& indices);

  /// Rules out the sizes for which two different subscripts could name one element.
  void require_distinct(Assumptions& assumptions) const;

  /// The subscript as the source wrote it, in the dimension that the source declared first.
  Index flat_subscript(const Access& access) const;

 private:
  struct Use {
    const Statement* statement;
    Access access;
  };

  std::vector<Use> uses() const;
  void replace_level(size_t level, const std::function<std::vector<Index>(const Index&)>& parts);
  void flatten();
  void specialize_stride(Inputs& inputs) const;
  void split_by_sizes(Inputs& inputs);
  bool split_by_constant(size_t level);
  isl::set too_wide(const std::function<Index(const Access&)>& subscript,
                    const Index& extent) const;

  Kernel& kernel_;
  std::vector<Statement>& statements_;
  Tensor& tensor_;
  size_t first_ = 0;  // The levels that the flat subscript was split into.
  size_t count_ = 1;
};

}  // namespace tilewright::clang_c
