#pragma once

#include "ir/kernel/kernel.h"

// A kernel's sizes, once they are numbers.
namespace tilewright {

int64_t evaluate(const Index& index, const Sizes& sizes);

/// Adds the derived sizes whose factors are known.
void derive_sizes(const Kernel& kernel, Sizes& sizes);

/// Sets each stride that is a size of its own, and is not in `fixed`, as for rows that lie
/// `padding` elements apart. Assumes that the extents are known.
void choose_strides(const Kernel& kernel, Sizes& sizes, const Names& fixed, int64_t padding);

/// The first requirement of the kernel that these sizes fail, or null.
const Requirement* failed_requirement(const Kernel& kernel, const Sizes& sizes);

/// Throws Error, with the sizes that bear on it, where the requirement fails.
void require_met(const Requirement& requirement, const Sizes& sizes);

/// The sizes that stand in the arguments' strides, and in none of their shapes.
Names stride_sizes(const Kernel& kernel);

struct SizeEquation {
  const Index* expression;  ///< It does not fall where a size grows.
  int64_t value;
};

/// Adds the sizes that the equations decide, one at a time. The caller tests that all hold.
void solve_sizes(const std::vector<SizeEquation>& equations, Sizes& sizes);

}  // namespace tilewright
