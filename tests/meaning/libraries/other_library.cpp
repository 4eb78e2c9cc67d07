// Build: clang++-19 -std=c++17 -O1 -ffp-contract=off -stdlib=libc++
// Compile: -std=c++17
// Tiled: product
// `compile` sees libstdc++, whose valarray has its pointer where that of libc++ has its end.
#include <valarray>

#include "../data.h"

template <class T>
APART void product(std::size_t n, const std::valarray<T>& a, std::valarray<T>& c) {
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j < n; ++j)
      for (std::size_t k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

int main() {
  const std::size_t n = 101;
  std::valarray<float> a(n * n), c(n * n);
  fill(&a[0], a.size(), -1, 1);
  product(n, a, c);
  show("product", &c[0], c.size() * sizeof(float));
}
