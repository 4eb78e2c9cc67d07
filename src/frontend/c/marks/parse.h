#pragma once

#include "frontend/c/syntax/syntax.h"

namespace tilewright::clang_c {

/// Like parse(), for those who need the tree itself. It lives only while `use` runs.
std::optional<Source> read_syntax(const std::string& file, const std::string& text,
                                  const Names& flags, const std::function<void(Syntax&)>& use,
                                  std::vector<Diagnostic>& diagnostics);

}  // namespace tilewright::clang_c
