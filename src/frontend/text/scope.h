#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "frontend/text/element_types.h"
#include "frontend/text/operand.h"
#include "frontend/text/syntax.h"

namespace tilewright::text {

/// The names in a parameter's shape and strides.
Names names_in_type(const Declaration& declaration);

/// What the scopes of one kernel share: its own, and those of its loops and of what it calls.
struct Build {
  Kernel& kernel;
  const FileSyntax& file;
  const OpRegistry& registry;
  std::vector<Diagnostic>& warnings;

  std::set<std::string> variables;  ///< The kernel's names that no iterator can have.
  std::set<std::string> iterators;
  std::set<std::string> written;  ///< The tensors that some op writes.
  Names callers;                  ///< The kernels and functions that are being read.
  size_t steps = 0;               ///< The statements and calls so far, which are limited.

  /// Throws Error past the limit.
  void count_step();
  /// Throws Error where `name` is among the callers.
  void enter(const std::string& name);
};

/// A named value that is no tensor.
struct Named {
  std::optional<Type> type;  ///< Absent for one of literals alone, which takes that of its context.
  Expr value;
  Term literal;
  bool is_real = false;  ///< A literal in it is no integer.
};

/// The names of one body as its lines are read. Methods throw a located Error.
class Scope {
 public:
  struct TensorSymbol {
    enum class State : std::uint8_t { Input, View, Declared, Defined };

    Operand operand;
    State state = State::Declared;
    bool is_variable =
        false;  ///< It may get new values, as an `inout` result or a loop's state does.
    bool is_written = false;
    /// The name of its element-wise definition, while `+=` may continue that.
    std::string continued;
  };

  /// Declares the kernel's parameters.
  Scope(Build& build, const KernelSyntax& syntax);

  /// For a call of `callee`, whose parameters are yet to be bound.
  static Scope of_call(Build& build, const KernelSyntax& callee);

  Build& build() const { return *build_; }
  Kernel& kernel() const { return build_->kernel; }

  const IndexValues& sizes() const { return sizes_; }
  const std::map<std::string, Named>& scalars() const { return scalars_; }
  std::map<std::string, TensorSymbol>& tensors() { return tensors_; }
  bool has(const std::string& spelling) const;
  Names all_names() const;

  /// An affine index over the sizes.
  Index size(const Term& term);

  /// The same, with a run-time test that it is at least `least`.
  Index at_least(int64_t least, const Term& term, const std::string& what);
  std::vector<Index> shape_of(const Declaration& declaration);

  TensorSymbol& tensor(const Term& name);

  /// A tensor whose values exist by now.
  const Operand& read(const Term& name);

  /// True where a line that is not read yet may write the tensor.
  bool will_change(const std::string& tensor) const;
  /// Notes that this line has been read, with those inside it.
  void reach(const Line& line);

  void require_new(const Term& name) const;
  TensorSymbol& declare(const Term& name, Type type, const std::vector<Index>& shape);
  void declare_stored(const Term& name, Type type, const std::vector<Index>& shape, int64_t offset);
  void declare_view(const Term& name, const Operand& operand);
  void bind(const std::string& spelling, const Index& size) { sizes_[spelling] = size; }
  void bind(const std::string& spelling, const Named& value) { scalars_[spelling] = value; }

  /// The kernel's name for an iterator, which is none of `others`.
  std::string name_iterator(const std::string& spelling, const Names& others);
  /// For one that the user has not written, and whose spelling stays free.
  std::string name_own_iterator(const std::string& spelling, const Names& others);

  /// A temporary that the user did not name.
  Operand add_temporary(const std::string& wanted, Type type, const std::vector<Index>& shape);

 private:
  explicit Scope(Build& build) : build_(&build) {}

  std::string name_of(const std::string& spelling) const;
  void choose_names(const KernelSyntax& syntax);
  void declare_sizes(const KernelSyntax& syntax);
  void declare_parameter(const Declaration& declaration, bool is_result);
  void add_size(const std::string& spelling, const std::string& name);
  Tensor& make_tensor(const std::string& name, Type type, const std::vector<Index>& shape);

  Build* build_;
  std::string callee_;  // Empty in the kernel's own body.
  IndexValues sizes_;   // These go by the user's spellings.
  std::map<std::string, Named> scalars_;
  std::map<std::string, TensorSymbol> tensors_;
  std::map<std::string, Names> stride_names_;
  std::set<std::string> iterators_;
  std::multiset<std::string> later_targets_;
};

/// The names that these lines write to, once for each time.
Names targets_in(const std::vector<Line>& lines);

}  // namespace tilewright::text
