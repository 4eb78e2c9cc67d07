#pragma once

#include "frontend/c/syntax.h"
#include "support/lists.h"

namespace tilewright::clang_c {

/// Collects static assertions on whatever shaped a kernel and could differ when the output is
/// built with other flags. They stand where the region did. Methods throw Error for what no
/// assertion can hold in place.
class Pins {
 public:
  Pins(const Syntax& syntax, const Scop& scop) : syntax_(syntax), scop_(scop) {}

  const Names& assertions() const { return assertions_; }

  /// The macros that are expanded in `range`.
  void pin_macros(clang::SourceRange range);

  /// The type of a variable that is declared outside the region.
  void pin_variable(const clang::VarDecl* variable);

  /// A type that is written in the region, or in a function that it calls.
  void pin_type(clang::QualType type);

  /// A function whose body becomes part of the kernel.
  void pin_function(const clang::FunctionDecl* function, clang::SourceLocation call);

  /// The value of an enumerator, a `sizeof` or an `_Alignof`, where `value` is one.
  std::optional<int64_t> pin_constant(const clang::Expr* value);

 private:
  bool is_conditional(clang::SourceLocation place) const;
  bool may_change_type(const clang::VarDecl* variable) const;
  void pin_macro(const Directives::Expansion& expansion);

  const Syntax& syntax_;
  const Scop& scop_;
  Names assertions_;
};

}  // namespace tilewright::clang_c
