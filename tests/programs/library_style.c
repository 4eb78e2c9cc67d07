/* Products as numerical libraries write them: access macros, skipped zeros, optional operands. */
#include "checks.h"

#define a(i, j) a[(i) * n + (j)]
#define OFFSET(i, j, pitch) ((i) * (pitch) + (j))
#define AT(array, ...) array[OFFSET(__VA_ARGS__)]

static void with_macros(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (n & ~3); j++)
      for (int p = 0; p < n; p++) AT(c, i, j, n) += a(i, p & ~1) * AT(b, p, j, n);
}

static void skipping(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int p = 0; p < n; p++)
      if (a(i, p) > 0)
        for (int j = 0; j < n; j++) c[i * n + j] += a(i, p) * b[p * n + j];
}

static void biased(int n, float beta, const float *a, const float bias[n + 1], float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = a(j, i);
      if (beta != 0) sum += beta * bias[j];
      c[i * n + j] += sum;
    }
}

static void valid_windows(int n, int k, const float *a, const float *b, float *c) {
  for (int i = 0; i < n - k + 1; i++)
    for (int j = 0; j < n - k + 1; j++)
      for (int r = 0; r < k; r++)
        for (int s = 0; s < k; s++) c[i * (n - k + 1) + j] += a(i + r, j + s) * b[r * k + s];
}

int main(void) {
  for (int s = 0; s < SIZE_COUNT; s++) {
    const int n = sizes[s];
    float *a = floats(n * n), *b = floats(n * n), *c = floats(n * n), *bias = floats(n + 1);
    with_macros(n, a, b, c);
    skipping(n, a, b, c);
    valid_windows(n, 3, a, b, c);
    biased(n, 2, a, bias, c);
    biased(n, 0, a, NULL, c);
    print_and_free(c, n * n);
    free(a);
    free(b);
    free(bias);
  }
  return 0;
}
