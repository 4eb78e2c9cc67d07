#pragma once

#include <memory>
#include <set>

#include "frontend/c/syntax.h"

namespace clang {
class CFG;
}

namespace tilewright::clang_c {

/// Which variables' values cross the border of a region.
class Liveness {
 public:
  Liveness(const Syntax& syntax, const Scop& scop);
  ~Liveness();
  Liveness(const Liveness&) = delete;
  Liveness& operator=(const Liveness&) = delete;

  /// True when a pointer or another function could reach the variable.
  bool escapes(const clang::VarDecl* variable) const;

  /// True when the value that the variable has as the region starts, or ends, may be read.
  bool is_live_before(const clang::VarDecl* variable) const { return is_live(variable, true); }
  bool is_live_after(const clang::VarDecl* variable) const { return is_live(variable, false); }

 private:
  bool is_live(const clang::VarDecl* variable, bool entering) const;

  const Syntax& syntax_;
  clang::SourceRange range_;
  std::unique_ptr<clang::CFG> graph_;
  std::set<const clang::VarDecl*> addressed_;
  std::set<const clang::Stmt*> assigned_names_;
};

}  // namespace tilewright::clang_c
