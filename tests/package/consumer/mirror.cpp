#include <cstddef>

extern "C" void mirror(int n, const float* from, float* to) {
  const auto at = [n](std::ptrdiff_t row, std::ptrdiff_t column) { return row * n + column; };
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[at(j, i)] = from[at(i, j)];
}
