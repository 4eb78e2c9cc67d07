#pragma once

#include "frontend/c/syntax/halves.h"
#include "frontend/c/syntax/liveness.h"
#include "support/lists.h"

namespace tilewright::clang_c {

/// Collects constant tests of whatever shaped a kernel and could differ under another compiler or
/// other flags. They stand where the region did, and the original loops run where one fails.
/// Methods throw Error for what no test can hold in place.
class StaticAssertions {
 public:
  StaticAssertions(const Syntax& syntax, const Scop& scop, const Liveness& liveness)
      : syntax_(syntax), scop_(scop), liveness_(liveness) {}

  const Names& assertions() const { return assertions_; }

  /// Identifiers that must not be macros.
  const Names& plain_names() const { return plain_names_; }

  /// False where a function's settings forbid fused multiply-adds.
  bool may_fuse() const { return may_fuse_; }

  /// The macros that are expanded in `range`, and the names there that are none.
  void assert_macros(clang::SourceRange range);

  /// The macros from the command line that the file uses anywhere.
  void assert_command_line();

  /// The user's own that are expanded in `range`, as far as a test can hold them in place.
  void assert_users_macros(clang::SourceRange range);

  /// That an integer beside a complex number counts as a real one.
  void assert_real_integers() { add_once(assertions_, std::string("TW_ASSERT_REAL_INTEGERS()")); }

  /// Whether the compiler rounds a result of `_Float16` for this use.
  void assert_excess(HalfUse use) {
    add_once(assertions_,
             fmt::format("TW_ASSERT_HALF_{}({:d})", use == HalfUse::Operand ? "OPERANDS" : "CASTS",
                         keeps_excess(syntax_, use)));
  }

  /// The type of an object that is declared outside the region, and that `text` names.
  void assert_object(std::string text, clang::QualType type);

  /// The layout around a member of `element`, which is a struct of this type or holds one.
  void assert_member(const std::string& element, clang::QualType record,
                     const clang::FieldDecl* field);

  /// The array that `text` names has at least this many elements.
  void assert_length(const std::string& text, int64_t length) {
    add_once(assertions_,
             fmt::format("TW_ASSERT_VALUE(sizeof {0} / sizeof {0}[0] >= {1}, 1)", text, length));
  }

  /// It has just that many, or is that large.
  void assert_rows(const std::string& text, int64_t length) {
    add_once(assertions_,
             fmt::format("TW_ASSERT_VALUE(sizeof {0} / sizeof {0}[0], {1})", text, length));
  }
  void assert_bytes(const std::string& text, int64_t bytes) {
    add_once(assertions_, fmt::format("TW_ASSERT_VALUE(sizeof {}, {})", text, bytes));
  }

  /// A type that is written in the region, or in a function that it calls.
  void assert_type(clang::QualType type);

  /// The compiler options of a function that holds a part of the kernel.
  void assert_settings(const clang::FunctionDecl* function,
                       const std::vector<const clang::FunctionDecl*>& callees = {});

  /// That structs have the machine's byte order.
  void assert_byte_order(clang::SourceLocation use);

  /// That the compiler optimizes.
  void assert_optimization() { add_once(assertions_, std::string("TW_ASSERT_OPTIMIZED()")); }

  /// What flags may change about a literal's type or value.
  void assert_literal(const clang::Expr* literal);

  /// Throws Error for a variable that the call site names though another build may lack it.
  void require_declared(const clang::VarDecl* variable) const;

  /// A function whose body becomes part of the kernel.
  void assert_function(const clang::FunctionDecl* function, clang::SourceLocation call);

  /// The value of an enumerator, a `sizeof` or an `_Alignof`, where `value` is one.
  std::optional<int64_t> assert_constant(const clang::Expr* value);

 private:
  bool is_conditional(clang::SourceLocation place) const;
  void require_visible(const clang::NamedDecl* name) const;
  void assert_macro(const Directives::Expansion& expansion);

  void assert_name(const clang::IdentifierInfo* name);
  std::string spelled(clang::QualType type);

  const Syntax& syntax_;
  const Scop& scop_;
  const Liveness& liveness_;
  Names assertions_;
  Names plain_names_;
  bool may_fuse_ = true;
};

}  // namespace tilewright::clang_c
