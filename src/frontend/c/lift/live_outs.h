#pragma once

#include "frontend/c/lift/stores.h"
#include "frontend/c/lift/values.h"

namespace tilewright::clang_c {

/// Gives the variables that the lifter follows without memory their last values, where the code
/// after the region reads those.
class LiveOuts {
 public:
  LiveOuts(Lifting& lifting, Variables& variables, Inputs& inputs, Tensors& tensors, Stores& stores)
      : lifting_(lifting),
        variables_(variables),
        inputs_(inputs),
        tensors_(tensors),
        stores_(stores) {}

  /// The variable has this value at the current place.
  void note(Declaration variable, const Known& value, clang::SourceLocation at);

  size_t count() const { return assignments_.size(); }

  /// Adds a statement for each assignment that may be a variable's last, at that one instance.
  void add_statements();

 private:
  Expr address_of(const Address& place, Declaration pointer, clang::SourceLocation at);

  Lifting& lifting_;
  Variables& variables_;
  Inputs& inputs_;
  Tensors& tensors_;
  Stores& stores_;
  std::map<Declaration, bool> is_live_;
  std::vector<Statement> assignments_;
};

}  // namespace tilewright::clang_c
