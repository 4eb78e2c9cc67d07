#pragma once

#include <span>

#include "frontend/c/lift/loops.h"

namespace tilewright::clang_c {

/// Takes a loop over blocks of a run-time size, which isl cannot express, out of its statements.
/// The loop within a block then runs over all of them. Throws Error where there is none.
MergedLoop merge_blocks(Kernel& kernel, const Loop& loop, std::span<Statement> statements);

/// Throws a located Error unless blocks of any size give the same result. Assumes affine
/// subscripts.
void require_any_blocks(const Kernel& kernel, const MergedLoop& loop,
                        const std::vector<Statement>& statements);

/// Throws a located Error where `errno` would tell in which order the blocks ran.
void require_no_dates(const std::vector<Statement>& statements);

}  // namespace tilewright::clang_c
