#pragma once

#include "random_kernels.h"

namespace tilewright::test {

/// The parameters of a random function, in terms of the macro or type `T`. Sizes of up to
/// kLargestRandomSize keep its subscripts in range.
inline constexpr const char* kRegionParameters =
    "int n, int m, int steps, T A[restrict 96][96], T B[restrict 96][96], T C[restrict 96][96], "
    "T x[restrict 96], T y[restrict 96], T V[restrict 48][48][48], T W[restrict 48][48][48]";
inline constexpr int kLargestRandomSize = 41;

/// A C function on elements of `type` whose body is one region. It is a free-form nest, or a
/// product, a factorization, a stencil, a sweep or a reduction with random faults in its pattern.
std::string random_region(const std::string& name, const std::string& type, Dice& dice);

}  // namespace tilewright::test
