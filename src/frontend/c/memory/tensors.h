#pragma once

#include "frontend/c/call_site/inputs.h"

namespace tilewright::clang_c {

/// Declares a tensor in the kernel for each piece of memory that the region touches.
/// Methods throw Error for one that cannot be a tensor.
class Tensors {
 public:
  struct Entry {
    std::string name;
    Path path;
    Names extents;
    bool is_final = false;
    std::string row;  ///< As in an Address.
  };

  Tensors(Lifting& lifting, const Variables& variables, Inputs& inputs)
      : lifting_(lifting), variables_(variables), inputs_(inputs) {}

  /// The element at `place`, which has this type.
  Access element(const Address& place, clang::QualType type, clang::SourceLocation at);

  /// Where the value of a tracked variable goes as the region ends. A pointer's is an integer.
  Access final_value(Declaration variable);

  /// A scalar that no C variable stands for.
  Access temporary(const std::string& hint, Type type);

  /// Stands for any element of the argument.
  Access any_element(const std::string& tensor);

  /// Another argument for the same memory.
  std::string twin_of(const std::string& tensor);

  /// Null for a temporary.
  const Path* path_of(const std::string& tensor) const;

  /// Drops the tensors that no statement touches.
  void drop_unused(const std::vector<Statement>& statements);

  const std::vector<Entry>& all() const { return entries_; }

  /// Says how the call site passes each argument.
  void finish(const std::vector<Statement>& statements);

 private:
  void add_scalar(const Path& path, const Tensor& tensor);
  void add_dimensions(Entry& entry, const Address& place, Tensor& tensor, clang::SourceLocation at);
  bool may_change(const Path& path, const Names& written) const;
  bool may_be_copied(const Entry& entry, const std::vector<Statement>& statements) const;
  void add_addresses(const Names& written);

  Lifting& lifting_;
  const Variables& variables_;
  Inputs& inputs_;
  std::vector<Entry> entries_;
};

}  // namespace tilewright::clang_c
