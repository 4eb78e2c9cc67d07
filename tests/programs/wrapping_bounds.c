/* Bounds and subscripts whose C value is not their mathematical one. */
#include "checks.h"

static float A[300][300], B[300][300], C[300][300];

static void wraps_at_zero(size_t m, unsigned n) {
#pragma scop
  for (size_t i = 0; i < m; i++)
    for (unsigned j = 0; j + 1 < n; j++)
      for (size_t p = 0; p < m - 1; p++)
        C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

static void narrow_subscript(int n, int shift) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        C[i][j] += A[i][(unsigned char)(p + shift)] * B[p][j];
#pragma endscop
}

static void truncates(int n, int low) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = low / 2; p < 20; p++)
        C[i][j] += A[i][p + 9] * B[p + 9][j];
#pragma endscop
}

static void compares_unsigned(int first, unsigned n) {
#pragma scop
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 40; j++)
      for (int p = first; (unsigned)p < n; p++)
        C[i][j] += A[i][p + 9] * B[p + 9][j];
#pragma endscop
}

int main(void) {
  FILL(float, A);
  FILL(float, B);
  for (int s = 0; s < SIZE_COUNT; s++) {
    const int n = sizes[s];
    wraps_at_zero((size_t)n, (unsigned)sizes[SIZE_COUNT - 1 - s]);
    wraps_at_zero((size_t)n, (unsigned)n);
    narrow_subscript(n, 0);
    narrow_subscript(n, 200);
    truncates(n, 7);
    truncates(n, -7);
    compares_unsigned(3, (unsigned)n);
    compares_unsigned(-3, (unsigned)n);
    PRINT(C);
  }
  return 0;
}
