#pragma once

#include <vector>

#include "ir/kernel/kernel.h"

namespace tilewright::harness {

/// Runs a function's untiled ops one element at a time, on arguments laid out as Subject's entry
/// takes them. It is the reference for generated code, and so uses neither the code generator nor
/// any op's own tiles or loops. Throws Error for an access outside its tensor.
void interpret(const Kernel& kernel, const std::vector<long long>& sizes,
               const std::vector<void*>& addresses);

}  // namespace tilewright::harness
