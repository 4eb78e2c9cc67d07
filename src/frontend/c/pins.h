#pragma once

#include "frontend/c/liveness.h"
#include "support/lists.h"

namespace tilewright::clang_c {

/// Collects static assertions on whatever shaped a kernel and could differ when the output is
/// built with other flags. They stand where the region did. Methods throw Error for what no
/// assertion can hold in place.
class Pins {
 public:
  Pins(const Syntax& syntax, const Scop& scop, const Liveness& liveness)
      : syntax_(syntax), scop_(scop), liveness_(liveness) {}

  const Names& assertions() const { return assertions_; }

  /// The macros that are expanded in `range`.
  void pin_macros(clang::SourceRange range);

  /// True where macros, type names or conditionals have a say in the declared type.
  bool may_change_type(const clang::DeclaratorDecl* declared) const;

  /// The type of an object that is declared outside the region, and that `text` names.
  void pin_object(std::string text, clang::QualType type, bool may_change);

  /// The layout around a member of `element`, which is a struct of this type or holds one.
  void pin_member(const std::string& element, clang::QualType record,
                  const clang::FieldDecl* field);

  /// The array that `text` names has at least this many elements.
  void pin_length(const std::string& text, int64_t length) {
    add_once(assertions_,
             fmt::format("TW_PIN_VALUE(sizeof {0} / sizeof {0}[0] >= {1}, 1);", text, length));
  }

  /// A type that is written in the region, or in a function that it calls.
  void pin_type(clang::QualType type);

  /// A function whose body becomes part of the kernel.
  void pin_function(const clang::FunctionDecl* function, clang::SourceLocation call);

  /// The value of an enumerator, a `sizeof` or an `_Alignof`, where `value` is one.
  std::optional<int64_t> pin_constant(const clang::Expr* value);

 private:
  bool is_conditional(clang::SourceLocation place) const;
  void require_visible(const clang::NamedDecl* name) const;
  void pin_macro(const Directives::Expansion& expansion);

  const Syntax& syntax_;
  const Scop& scop_;
  const Liveness& liveness_;
  Names assertions_;
};

}  // namespace tilewright::clang_c
