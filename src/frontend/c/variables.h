#pragma once

#include <map>
#include <set>

#include "frontend/c/assumptions.h"
#include "frontend/c/liveness.h"
#include "frontend/c/pins.h"
#include "frontend/c/source.h"

namespace tilewright::clang_c {

/// Decides what each C variable of a region is in its kernel, and declares it there on first use.
/// Methods throw Error for a variable that cannot play the part that they ask for.
class Variables {
 public:
  using Declaration = const clang::VarDecl*;

  Variables(const Syntax& syntax, const Scop& scop, Pins& pins, Lifted& lifted);

  bool is_iterator(Declaration variable) const { return iterators_.contains(variable); }
  bool is_inner(Declaration variable) const;

  /// True when the region assigns or declares it.
  bool varies(Declaration variable) const;

  /// True when `size` reads only parameters that the function never changes or hides.
  bool keeps_value(const clang::Expr* size) const;

  /// The initializer of a variable that the region declares and never changes, or null.
  const clang::Expr* definition(Declaration variable) const;

  /// Starts a loop, and returns a name for it that none of `enclosing` has.
  std::string start_loop(Declaration iterator, const Names& enclosing, clang::SourceLocation at);

  /// The value of each iterator whose loop is being lifted.
  std::map<Declaration, Index> iterations;

  Index size(Declaration variable);
  Expr scalar(Declaration variable);
  const Tensor& tensor(Declaration variable, clang::SourceLocation at);

  /// The variable behind each tensor that has one.
  const std::map<std::string, Declaration>& tensors() const { return tensors_; }

  /// The values that each size can have by its type.
  const std::map<std::string, Range>& limits() const { return limits_; }

  /// Adds what only the whole region shows.
  void finish();

 private:
  void name_variables(const std::vector<const clang::Stmt*>& nodes);
  Variable& note_outer(Declaration variable, Variable::Role role, clang::QualType element);
  void add_scalar_tensor(Declaration variable, Tensor& tensor, clang::SourceLocation at);
  void add_array(Declaration variable, Tensor& tensor, clang::SourceLocation at);
  void add_argument(const Tensor& tensor, const std::string& expression);

  const Syntax& syntax_;
  const Scop& scop_;
  Pins& pins_;
  Lifted& lifted_;
  Kernel& kernel_;
  Liveness liveness_;
  std::set<Declaration> iterators_;
  std::set<Declaration> modified_;
  std::map<Declaration, std::string> names_;
  std::map<std::string, Declaration> tensors_;
  std::map<std::string, Range> limits_;
  std::vector<Declaration> outer_;  // In the order of Lifted::variables.
};

/// The variable that the step of `loop` changes, or null.
const clang::VarDecl* iterator_of(const clang::ForStmt* loop);

}  // namespace tilewright::clang_c
