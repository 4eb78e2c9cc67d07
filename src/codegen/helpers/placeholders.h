#pragma once

#include <map>
#include <string>

#include "target/machine.h"
#include "tilewright/type.h"

namespace tilewright::codegen {

/// What `$V`, `$LANES` and so on stand for in the snippets for one vector type.
std::map<std::string, std::string> vector_values(Machine::Isa isa, Type type, int lanes);

/// How x86 instructions spell the width of an element.
char width_letter(int element_bits);

}  // namespace tilewright::codegen
