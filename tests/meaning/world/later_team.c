// Build: gcc -O2 -march=native -ffp-contract=off -fopenmp
// Tiled: product
// Threads that the tiles started under another rounding mode would keep it in the user's own team.
#include <fenv.h>

#include "../data.h"

enum { N = 200 };
static float a[N * N], c[N * N];

APART void product(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) y[i * n + j] += x[i * n + k] * x[k * n + j];
}

int main(void) {
  fill(a, COUNT(a), -1, 1);
  fesetround(FE_TOWARDZERO);
  product(N, a, c);
  fesetround(FE_TONEAREST);
#pragma omp parallel for
  for (int at = 0; at < N * N; at++) c[at] /= 3;
  SHOW(c);
}
