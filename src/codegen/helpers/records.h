#pragma once

#include <map>
#include <string>

#include "tilewright/type.h"

// The runtime's helpers that take records apart into a vector for each field, and put them
// together.
namespace tilewright::codegen {

/// For `fields3`, `split3`, `join3` and so on, the helper with `$V` and `$T` left open. Else empty.
std::string record_snippet(const std::string& name, Type type, int lanes);

/// The shuffles of bytes that open up and close records of three quarters of a lane.
std::map<std::string, std::string> triple_patterns(Type type, int lanes);

}  // namespace tilewright::codegen
