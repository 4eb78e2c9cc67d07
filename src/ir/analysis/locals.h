#pragma once

#include <optional>

#include "ir/kernel/kernel.h"
#include "ir/ops/nest.h"

namespace tilewright {

/// A buffer of `block` needs no scratch memory where one nest of plain loops uses it, a few
/// elements for each iteration of its outer loops. This gives storage that all those iterations
/// share, which fits the stack, and which a C compiler keeps in registers as it does the source's
/// variables.
std::optional<Tensor> as_local(const Kernel& kernel, const Block& block, const Buffer& buffer);

/// True for such storage of one element, which is a plain variable in C.
bool is_variable(const Tensor& tensor);

/// The names of such buffers.
Names locals_of(const Kernel& kernel, const Block& block);

/// Those of `locals` of which each iteration of `loop` has elements of its own, and that nothing
/// outside the loop touches. Vector code needs no memory for them.
Names temporaries_in(const Kernel& kernel, const Nest& nest, const std::string& loop,
                     const Names& locals);

}  // namespace tilewright
