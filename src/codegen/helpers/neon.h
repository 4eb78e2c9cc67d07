#pragma once

#include <map>
#include <string>

#include "tilewright/type.h"

namespace tilewright::codegen {

/// The snippet of `runtime/neon.c.in` that can stand for the helper `name` of this vector, or
/// nothing. Adds the placeholders that it needs to `values`.
std::string neon_snippet_name(const std::string& name, Type type, int lanes,
                              std::map<std::string, std::string>& values);

}  // namespace tilewright::codegen
