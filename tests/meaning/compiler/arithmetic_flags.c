// Flags that change what C's arithmetic gives, and that `compile` is not told of.
// Build: gcc -O2 -fsingle-precision-constant
// Build: gcc -O2 -mfpmath=387
// Build: clang-19 -O2 -ffp-eval-method=double
// Compile:
#include "../data.h"

enum { N = 300 };
static float a[N][N], c[N][N];

APART void blend(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += (a[i][k] * a[k][j] + a[i][j]) * 0.1;
}

int main(void) {
  fill(a[0], N * N, 0, 1);
  blend(N);
  SHOW(c);
}
