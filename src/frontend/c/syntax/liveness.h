#pragma once

#include <memory>
#include <set>

#include "frontend/c/syntax/hidden_uses.h"

namespace clang {
class CFG;
}

namespace tilewright::clang_c {

/// How one function uses its variables, under any flags that it may be built with.
class Liveness {
 public:
  Liveness(const Syntax& syntax, const clang::FunctionDecl* function);
  ~Liveness();
  Liveness(const Liveness&) = delete;
  Liveness& operator=(const Liveness&) = delete;

  /// True when a pointer, another function or code that the preprocessor dropped could reach it.
  bool escapes(const clang::VarDecl* variable) const;

  /// True when it always has the value that it was declared with.
  bool is_fixed(const clang::VarDecl* variable) const;

  /// True when the value that the variable has as `range` starts, or ends, may be read.
  bool is_live_before(const clang::VarDecl* variable, clang::SourceRange range) const {
    return is_live(variable, range, true);
  }
  bool is_live_after(const clang::VarDecl* variable, clang::SourceRange range) const {
    return is_live(variable, range, false);
  }

  bool is_named_outside(const clang::VarDecl* variable, clang::SourceRange range) const;

  /// True when a name from file scope means the same at this place.
  bool is_visible(const clang::NamedDecl* global, clang::SourceLocation place) const;

 private:
  /// A path counts from where it first passes from one side of the region's border to the other.
  enum class Phase : std::uint8_t { Searching, AtBorder, Crossed };

  void find_constructs();
  size_t construct_around(const clang::Stmt* write, clang::SourceRange range) const;
  bool reads(const clang::Stmt* node, const clang::VarDecl* variable) const;
  std::pair<Phase, size_t> after_write(const clang::Stmt* write, const clang::VarDecl* variable,
                                       clang::SourceRange range, bool entering) const;
  bool may_vanish(const clang::Stmt* write, const clang::VarDecl* variable,
                  clang::SourceRange range) const;
  bool is_live(const clang::VarDecl* variable, clang::SourceRange range, bool entering) const;

  const Syntax& syntax_;
  const clang::FunctionDecl* function_;
  std::vector<const clang::Stmt*> nodes_;
  std::unique_ptr<clang::CFG> graph_;
  std::set<const clang::VarDecl*> addressed_;
  HiddenUses hidden_;
  std::set<const clang::VarDecl*> modified_;
  std::set<const clang::Stmt*> assigned_names_;
  std::vector<clang::SourceRange> constructs_;  // Under a pragma that may make variables private.
  std::set<std::string> local_names_;
};

}  // namespace tilewright::clang_c
