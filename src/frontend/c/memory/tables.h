#pragma once

#include "frontend/c/state/lifting.h"

namespace tilewright::clang_c {

/// Fills in the contents of `tensor` where `path` is a small constant array of integers, such as a
/// filter's weights, and the loops read all of it.
void read_table(Lifting& lifting, const Path& path, Tensor& tensor);

}  // namespace tilewright::clang_c
