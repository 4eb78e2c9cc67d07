// Flags that change what C's arithmetic gives, and that `compile` is not told of.
// Build: gcc -O2 -fsingle-precision-constant
// Build: gcc -O2 -mfpmath=387
// Build: clang-19 -O2 -ffp-eval-method=double
// Build: gcc -O2 -fwrapv -fopenmp -DWRAPS
// Build: clang-19 -O2 -fno-strict-overflow -fopenmp -DWRAPS
// Compile:
#include "../data.h"

enum { N = 300 };
static float a[N][N], c[N][N];

APART void blend(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += (a[i][k] * a[k][j] + a[i][j]) * 0.1;
}

/* Its test overflows, which only some flags allow. */
APART void stripes(int n, int step) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (i * 100000000 + step >= 0) c[j][i] += a[i][j];
}

int main(void) {
  fill(a[0], N * N, 0, 1);
  blend(N);
#ifdef WRAPS
  stripes(N, 1);
#endif
  SHOW(c);
}
