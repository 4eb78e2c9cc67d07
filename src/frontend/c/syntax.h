#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

#include <vector>

#include "frontend/c/directives.h"
#include "support/error.h"
#include "tilewright/type.h"

// Small questions about Clang's syntax tree.
namespace tilewright::clang_c {

Location locate(const clang::SourceManager& sources, clang::SourceLocation place);

/// A parsed file.
struct Syntax {
  clang::ASTContext& context;
  clang::Preprocessor& preprocessor;
  const Directives& directives;

  const clang::SourceManager& sources() const { return context.getSourceManager(); }

  /// True when `place`, or the macro use that it comes from, lies in `range`.
  bool within(clang::SourceLocation place, clang::SourceRange range) const;

  /// The byte offset of `place`, or of the macro use that it comes from, in its file.
  size_t offset(clang::SourceLocation place) const;

  /// The first preprocessor directive or `_Pragma` strictly inside `range`, or an invalid place.
  clang::SourceLocation first_directive(clang::SourceRange range) const;

  /// Throws Error for a type that kernels cannot hold.
  Type type_of(clang::QualType type, clang::SourceLocation at) const;
  Type type_of(const clang::Expr* value) const {
    return type_of(value->getType(), value->getExprLoc());
  }

  /// The name of a built-in type, without qualifiers.
  std::string c_name(clang::QualType type) const;

  template <typename... Args>
  [[noreturn]] void decline(clang::SourceLocation at, fmt::format_string<Args...> format,
                            Args&&... args) const {
    fail_at(locate(sources(), at), format, std::forward<Args>(args)...);
  }
};

/// Consecutive statements of one block.
struct Scop {
  const clang::FunctionDecl* function = nullptr;
  std::vector<const clang::Stmt*> statements;
  clang::SourceRange range;
};

/// `root` and everything under it, parents first and in source order.
std::vector<const clang::Stmt*> descendants(const clang::Stmt* root);

/// The variable that `value` names, apart from parentheses and implicit conversions.
const clang::VarDecl* named_variable(const clang::Stmt* value);

/// The variable that `node` assigns, increments or decrements.
const clang::VarDecl* modified_variable(const clang::Stmt* node);

/// Bounds the recursion of one walk over an expression, and its total work.
class Descent {
 public:
  struct Counters {
    int depth = 0;
    int steps = 0;
  };

  Descent(const Syntax& syntax, Counters& counters, const clang::Stmt* node);
  ~Descent() { --counters_.depth; }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

 private:
  Counters& counters_;
};

}  // namespace tilewright::clang_c
