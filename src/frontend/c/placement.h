#pragma once

#include "frontend/c/syntax.h"

// Where the text of a region starts and ends, and where its definitions can go.
namespace tilewright::clang_c {

/// The function, with the comments and pragmas that belong to it.
Extent extent_of_function(const Syntax& syntax, const clang::FunctionDecl* function);

/// Fills in all but what the pragmas decide. `gap` is where the code before the first statement
/// ends, and `marks` holds a region's two marks. Throws a located Error where the statements
/// cannot be wrapped in an `if`.
Placement place(const Syntax& syntax, const Scop& scop, size_t gap, std::optional<Extent> marks);

}  // namespace tilewright::clang_c
