// A program that looks at the exception flags sees none from idle lanes.
// Build: gcc -O2 -fopenmp
#include <fenv.h>

#include "../data.h"

enum { N = 403 };
static float a[N][N], sums[N];

APART void ratios(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sums[j] += a[j][i] / a[i][j];
}

int main(void) {
  fill(a[0], N * N, 1, 2);
  ratios(N);
  printf("%d\n", fetestexcept(FE_INVALID | FE_DIVBYZERO));
}
