#pragma once

#include <vector>

#include "frontend/text/syntax.h"
#include "ir/kernel/kernel.h"

namespace tilewright::text {

/// Checks a kernel's names, types, shapes and subscripts, and builds its ops.
/// Throws a located Error.
Kernel build_kernel(const KernelSyntax& syntax, const FileSyntax& file, const OpRegistry& registry,
                    std::vector<Diagnostic>& warnings);

}  // namespace tilewright::text
