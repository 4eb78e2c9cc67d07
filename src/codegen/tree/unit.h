#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "codegen/tree/c_tree.h"
#include "ir/kernel/kernel.h"

namespace tilewright::codegen {

/// The C functions of one kernel as they are generated, and the variables that they share.
class Unit {
 public:
  /// Where `paths` is set, reach() adds to it.
  Unit(const Kernel& kernel, Names* paths);

  const Kernel& kernel() const { return kernel_; }
  const std::vector<c::Function>& functions() const { return functions_; }
  Names function_names() const { return function_names_.all(); }

  /// Makes `storage` what its name means from now on, and returns what it meant before.
  Tensor rebind(const Tensor& storage) {
    return std::exchange(kernel_.tensors.at(storage.name), storage);
  }

  /// A new name for a variable.
  std::string fresh(const std::string& wanted) { return names_.fresh(wanted); }

  /// The same new name each time, for variables whose scopes never nest.
  std::string local(const std::string& wanted);

  c::Expr variable(const std::string& wanted) { return c::variable(local(wanted)); }

  /// Says how to declare `name` as a parameter. Variables that are not described are indices.
  void describe(const std::string& name, const std::string& declarator);

  /// `const double *`, or without the `const` where the kernel writes the tensor.
  std::string pointer_type(const std::string& tensor) const;

  /// `body`, which in traced code first notes that a run took this path.
  c::Body reach(const std::string& path, c::Body body = {});

  struct Outlined {
    std::string name;
    Names parameters;

    /// Passes each parameter the variable of its name, or its entry in `overrides`.
    c::Expr call(const std::map<std::string, c::Expr>& overrides = {}) const;
  };

  /// Makes a function of `body`, with a parameter for each variable that it takes from outside.
  Outlined outline(const std::string& specifiers, const std::string& suffix,
                   const std::string& comment, c::Body body);

 private:
  Kernel kernel_;
  Names* paths_;
  NameTable function_names_;
  NameTable names_;
  Names order_;
  std::map<std::string, std::string> declarators_;
  std::map<std::string, std::string> locals_;
  std::vector<c::Function> functions_;
};

}  // namespace tilewright::codegen
