// The plain object needs no libm, so the tiled one must not.
// Build: clang-19 -O2
// Libraries:
// Tiled: rectified
#include <math.h>

#include "../data.h"

enum { N = 101 };
static float a[N * N], c[N * N];

APART void rectified(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += fminf(a[i * n + k], 0) * fabsf(a[k * n + j]) + powf(a[j], 2);
}

int main(void) {
  fill(a, COUNT(a), -1, 1);
  rectified(N);
  SHOW(c);
}
