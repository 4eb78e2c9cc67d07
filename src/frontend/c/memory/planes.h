#pragma once

#include "frontend/c/memory/tensors.h"

namespace tilewright::clang_c {

/// In `u[next][i] = u[now][i + 1]`, variables pick planes that are nearly always different ones.
/// This gives each plane of the argument `tensor` a tensor of its own, so that the test for overlap
/// tells them apart. Returns the new ones.
Names split_planes(const Kernel& kernel, Tensors& tensors, std::vector<Statement>& statements,
                   const std::string& tensor);

}  // namespace tilewright::clang_c
