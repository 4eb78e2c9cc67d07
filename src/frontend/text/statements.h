#pragma once

#include "frontend/text/scope.h"

// The lines of a body. These throw a located Error.
namespace tilewright::text {

void add_lines(Scope& scope, const std::vector<Line>& lines);

/// The lines of a kernel, which must define all its results.
void add_body(Scope& scope, const KernelSyntax& syntax);

/// Writes the callee's ops out in the caller, so that they fuse like its own.
void add_call(Scope& scope, const Equation& equation, const KernelSyntax& callee);

/// Makes a part of the loop's body, and adds the op that repeats it.
void add_loop(Scope& scope, const Term& range, const std::vector<Line>& body);

}  // namespace tilewright::text
