#pragma once

#include "codegen/tree/scalars.h"

// A value in which an inlined temporary stands several times is computed once. The C compiler would
// do that by itself, but not through the helpers that settle fusing or set errno.
namespace tilewright::codegen {

c::Expr with_shared_parts(const Scalars& scalars, const Expr& value);

/// For code in any type. `code_of` gets each part as a load for which is_shared_part() holds.
c::Expr with_shared_parts(const Kernel& kernel, const Expr& value, const std::string& loop,
                          const std::function<std::string(Type)>& type_name,
                          const std::function<c::Expr(const Expr&)>& code_of, int number = 1);
bool is_shared_part(const Access& access);

}  // namespace tilewright::codegen
