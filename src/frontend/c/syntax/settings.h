#pragma once

#include "frontend/c/syntax/syntax.h"

// Pragmas and attributes that change the arithmetic of a function or the layout of data. Clang's
// tree lacks those of gcc, so they are read from the tokens, where macros are expanded already.
namespace tilewright::clang_c {

/// Fills in the names and settings of `directives` while the preprocessor runs.
void record_settings(clang::Preprocessor& preprocessor, Directives& directives);

/// What a function's settings ask of code that stands outside it.
struct Arithmetic {
  bool may_fuse = true;
  bool has_options = false;          ///< gcc's `optimize`, with nothing that bears on a result.
  bool ends_fast_math = false;       ///< An optimization level of its own takes back `-Ofast`.
  bool may_differ_in_clang = false;  ///< A skipped branch has pragmas that only Clang follows.
};

/// Throws a located Error for a setting that such code cannot follow. In C++, `callees` are written
/// out in the function, and their settings count too.
Arithmetic arithmetic_of(const Syntax& syntax, const clang::FunctionDecl* function,
                         std::vector<const clang::FunctionDecl*> callees);

/// Throws a located Error where a struct may hold its members in another byte order.
void require_plain_structs(const Syntax& syntax, clang::SourceLocation use);

}  // namespace tilewright::clang_c
