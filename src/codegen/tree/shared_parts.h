#pragma once

#include "codegen/vector/vectors.h"

// A value in which an inlined temporary stands several times is computed once. The C compiler would
// do that by itself, but not through the helpers that settle fusing or set errno.
namespace tilewright::codegen {

c::Expr with_shared_parts(const Scalars& scalars, const Expr& value);
c::Expr with_shared_parts(const Vectors& vectors, const Expr& value);

}  // namespace tilewright::codegen
