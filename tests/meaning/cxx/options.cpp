// Build: g++ -std=c++17 -O2 -march=native -fopenmp
// Tiled: product
// Functions with options of their own, which bear on their callers and on no other loops.
#include "../data.h"

// Clang, which lints this file, does not know the attribute.
#pragma GCC diagnostic ignored "-Wattributes"

namespace {

constexpr int kSide = 150;
float a[kSide * kSide], b[kSide * kSide], c[kSide * kSide];
int counts[kSide * kSide], sums[kSide * kSide];

template <class T>
__attribute__((optimize("-fno-unsafe-math-optimizations"))) T halved(T value) {
  return value / 2;
}

template <class T>
__attribute__((optimize("fp-contract=off"))) T unfused(T sum, T left, T right) {
  return sum + left * right;
}

}  // namespace

APART void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) sums[i * n + j] += counts[i * n + k] * counts[k * n + j];
}

APART void through_call(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] = unfused(c[i * n + j], a[i * n + k], b[k * n + j]);
}

APART __attribute__((optimize("fp-contract=off"))) void with_options(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main() {
  fill(a, COUNT(a), -1, 1), fill(b, COUNT(b), -1, halved(2.0F));
  for (int at = 0; at < kSide * kSide; at++) counts[at] = at % 7;
  product(kSide), SHOW(sums);
  through_call(kSide), SHOW(c);
  with_options(kSide), SHOW(c);
}
