/* Signed zeros, infinities and subnormals, which a padded or reordered sum would change. */
#include <math.h>

#include "checks.h"

static double A[104][104], B[104][104], C[104][104], D[104][104];

static void kernel(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++) {
        C[i][j] += A[i][p] * B[p][j];
        D[i][j] = D[i][j] < A[i][p] * B[p][j] ? D[i][j] : A[i][p] * B[p][j];
      }
#pragma endscop
}

int main(void) {
  const double values[] = {0.0, 0.0, 0.0, 0.0, 4e-320, 1.5, INFINITY};
  for (int s = 0; s < SIZE_COUNT; s++) {
    for (int i = 0; i < 104; i++)
      for (int j = 0; j < 104; j++) {
        A[i][j] = -values[next_random() % (i % 4 + 4)];
        B[i][j] = values[next_random() % (j % 4 + 4)];
        C[i][j] = -0.0;
        D[i][j] = 0.0;
      }
    kernel(sizes[s]);
    for (int i = 0; i < 104; i++)
      for (int j = 0; j < 104; j++) {
        if (isnan(C[i][j])) C[i][j] = 1;
        if (isnan(D[i][j])) D[i][j] = 1;
      }
    PRINT(C);
    PRINT(D);
  }
  return 0;
}
