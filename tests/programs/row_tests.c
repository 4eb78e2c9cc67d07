/* Tests on data of which a part can stand around a loop. */
#include <math.h>

#include "checks.h"

static void two_tests(int n, int m, const float *a, const float *b, float *c) {
#pragma tilewright let rows = tile(c, i = 4); parallel(rows)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i] > 0 && b[j] > 0) c[i * m + j] = sinf(a[i] * b[j]);
}

static void chosen_sums(int n, int m, const int *chosen, const unsigned char *a, int *sums) {
#pragma tilewright let rows = tile(sums, i = 4); parallel(rows)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (chosen[i] % 2 && a[i * m + j] % 2) sums[i] += a[i * m + j];
}

/* The second statement runs even where the first has no steps. */
static void maybe_no_steps(int n, int m, int steps, const float *a, const float *b, float *c) {
#pragma tilewright let rows = tile(c, i = 4); parallel(rows)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      for (int k = 0; k < steps; k++)
        if (a[i] > 0) c[i * m + j] = c[i * m + j] * b[k] + 1;
      if (a[i] > 0) c[i * m + j] = sinf(c[i * m + j]);
    }
}

int main(void) {
  static int chosen[101], sums[101];
  static unsigned char bytes[101 * 101];
  FILL(int, chosen);
  FILL(unsigned char, bytes);
  for (int size = 0; size < SIZE_COUNT; size++) {
    const int n = sizes[size];
    const size_t row = (size_t)n;
    float *a = floats(row), *b = floats(row + 2), *c = floats(row * row);
    two_tests(n, n, a, b, c);
    for (int steps = 0; steps < 3; steps++) maybe_no_steps(n, n, steps, a, b, c);
    chosen_sums(n, n, chosen, bytes, sums);
    free(a), free(b), print_and_free(c, row * row), PRINT(sums);
  }
  return 0;
}
