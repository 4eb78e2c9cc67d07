#pragma once

#include "frontend/c/syntax/syntax.h"

// What a file says about which of its code to optimize.
namespace tilewright::clang_c {

/// What lies between `#pragma scop` and `#pragma endscop`.
struct Marked {
  clang::SourceRange range;
  Extent lines;  ///< From the first mark's line to the end of the second's.
  const clang::FunctionDecl* function = nullptr;
  const clang::CompoundStmt* block = nullptr;
  std::optional<Error> obstacle;  ///< Why the marks make no region.
};

/// Throws Error for a mark without a partner.
std::vector<Marked> marked_regions(const Syntax& syntax);

/// True where `#pragma tilewright off` stands above the function.
bool is_switched_off(const Syntax& syntax, const clang::FunctionDecl* function);

/// Throws Error for a `#pragma tilewright` that stands above nothing that it could apply to.
void require_own_pragmas_placed(const Syntax& syntax);

/// The pragma that gives each thread variables of its own, which a team of another size would lose.
const Directives::Line* thread_variables(const Syntax& syntax);

}  // namespace tilewright::clang_c
