#pragma once

#include <set>

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// The names that a function's text uses where Clang's tree does not show it.
struct HiddenUses {
  /// In a skipped branch, in the argument of a macro such as `assert`, or in another definition of
  /// a macro. Such code may do anything with them.
  std::set<std::string> any;
  /// In a pragma's clause, or in the extent of a type.
  std::set<std::string> reads;
};

HiddenUses hidden_uses(const Syntax& syntax, const clang::FunctionDecl* function);

}  // namespace tilewright::clang_c
