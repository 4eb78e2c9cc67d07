#pragma once

#include "frontend/c/syntax/syntax.h"

// Where the text of a region starts and ends.
namespace tilewright::clang_c {

/// Fills in all but what the pragmas decide. `gap` is where the code before the first statement
/// ends, and `marks` holds a region's two marks. Throws a located Error where the statements
/// cannot be wrapped in an `if`.
Placement place(const Syntax& syntax, const Scop& scop, size_t gap, std::optional<Extent> marks);

std::vector<SkippedBranch> skipped_branches(const Syntax& syntax);

/// The offset after the statement, and after the rest of its line where that holds no code.
size_t end_of(const Syntax& syntax, const clang::Stmt* statement);

}  // namespace tilewright::clang_c
