#pragma once

#include <optional>

#include "ir/core/kernel.h"

namespace tilewright {

/// A buffer of `block` needs no scratch memory where one nest of plain loops uses it, a few
/// elements for each iteration of its outer loops. This gives storage that all those iterations
/// share, which fits the stack, and which a C compiler keeps in registers as it does the source's
/// variables.
std::optional<Tensor> as_local(const Kernel& kernel, const Block& block, const Buffer& buffer);

/// The names of such buffers.
Names locals_of(const Kernel& kernel, const Block& block);

}  // namespace tilewright
