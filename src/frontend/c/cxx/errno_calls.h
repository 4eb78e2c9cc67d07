#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c::cxx {

/// The calls that may set `errno`. The translator drops values that nothing uses, so each such call
/// carries a mark through the text.
class ErrnoCalls {
 public:
  /// Gives the mark, which may stand wherever a space can.
  std::string add(clang::SourceLocation place);

  static bool are_in(const std::string& text);

  /// The finished text without the marks. Declines where a call is missing from it.
  std::string unmarked(const Syntax& syntax, std::string text) const;

 private:
  std::vector<clang::SourceLocation> places_;
};

}  // namespace tilewright::clang_c::cxx
