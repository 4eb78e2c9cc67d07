#pragma once

#include <clang/Basic/SourceLocation.h>

#include <vector>

namespace clang {
class IdentifierInfo;
class MacroInfo;
class Preprocessor;
}  // namespace clang

namespace tilewright::clang_c {

/// What the preprocessor did, which the syntax tree no longer shows.
struct Directives {
  struct Mark {
    bool opens = false;
    bool is_operator = false;  ///< Written with `_Pragma`.
    clang::SourceLocation begin;
    clang::SourceLocation end;
  };

  struct Expansion {
    const clang::IdentifierInfo* name = nullptr;
    const clang::MacroInfo* macro = nullptr;
    clang::SourceLocation use;  ///< In a file, not in another macro.
  };

  std::vector<Mark> marks;
  std::vector<clang::SourceLocation> pragmas;  ///< The marks too.
  std::vector<Expansion> expansions;           ///< Outside system headers.
  std::vector<clang::SourceRange> conditionals;
};

/// Fills in `directives` while the preprocessor runs.
void record(clang::Preprocessor& preprocessor, Directives& directives);

}  // namespace tilewright::clang_c
