#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "frontend/text/syntax.h"
#include "ir/core/kernel.h"
#include "ir/ops/view.h"

namespace tilewright::text {

/// The type that `name` spells, if it is one of a tensor's element types.
std::optional<Type> element_type(const std::string& name);

/// A name that a C or C++ program can give to a function or a parameter.
bool is_safe_in_c(const std::string& name);

/// The names of one kernel as its lines are read. Methods throw a located Error.
class Scope {
 public:
  struct TensorSymbol {
    enum class State : std::uint8_t { Input, Declared, Defined, InPlace, Final };

    View view;
    State state = State::Declared;
    bool is_read = false;
  };

  /// Declares the kernel's parameters.
  Scope(const KernelSyntax& syntax, Kernel& kernel);

  Kernel& kernel() const { return kernel_; }

  /// The kernel's name for one of the user's.
  std::string name_of(const std::string& spelling) const;

  const IndexValues& sizes() const { return sizes_; }
  const std::map<std::string, Expr>& scalars() const { return scalars_; }
  const std::map<std::string, TensorSymbol>& tensors() const { return tensors_; }
  Names all_names() const;

  /// An affine index over the sizes.
  Index size(const Term& term);

  /// The same, with a run-time test that it is at least `least`.
  Index at_least(int64_t least, const Term& term, const std::string& what);

  TensorSymbol& tensor(const Term& name);

  /// A tensor whose values exist by now.
  const View& read(const Term& name);

  void require_new(const Term& name) const;
  void declare(const Declaration& declaration);
  TensorSymbol& declare(const Term& name, Type type, const std::vector<Index>& shape);
  void declare_view(const Term& name, const View& view);

  /// A temporary that the user did not name.
  Tensor add_temporary(const std::string& wanted, Type type, const std::vector<Index>& shape);

 private:
  void choose_names(const KernelSyntax& syntax);
  void declare_sizes(const KernelSyntax& syntax);
  void declare_parameter(const Declaration& declaration, bool is_result);
  void add_size(const std::string& spelling, const std::string& name);
  Tensor make_tensor(const std::string& name, Type type, const std::vector<Index>& shape);
  Tensor read_tensor(const Declaration& declaration);

  Kernel& kernel_;
  IndexValues sizes_;  // These three go by the user's spellings.
  std::map<std::string, Expr> scalars_;
  std::map<std::string, TensorSymbol> tensors_;
  std::map<std::string, Names> stride_names_;
};

}  // namespace tilewright::text
