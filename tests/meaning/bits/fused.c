// Where multiply and add may fuse, each call gives one answer at any alignment and on any threads.
// Build: gcc -O3 -march=native -fopenmp
// Build: gcc -O3 -march=native -mtune=znver3 -fopenmp
// Build: clang-19 -O3 -march=native -ffp-contract=fast -fopenmp
// Bits: own
// Tiled: blended triangle stencil bordered every_other dots
#include <stdlib.h>
#include <string.h>

#include "../data.h"

enum { M = 203, N = 517, K = 67 };
static float a[M * N], b[N * N], start[M * N], space[M * N + 16];

APART void blended(float *c, int m, int n, int k) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float s = 0;
      for (int p = 0; p < k; p++) s += a[i * k + p] * b[p * n + j];
      c[i * n + j] = 0.9f * s - 0.3f * c[i * n + j] + 0.1f * b[j];
    }
}
APART void triangle(float *c, int m, int n, int k) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j <= i; j++)
      for (int p = 0; p < k; p++) c[i * n + j] += a[i * k + p] * b[j * k + p] + b[i * k + p] * a[j * k + p];
}
APART void stencil(float *c, int m, int n, int k) {
  for (int t = 0; t < k / 8; t++)
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        c[i * n + j] = 0.3f * c[(i - 1) * n + j] + 0.3f * c[(i + 1) * n + j] + 0.3f * a[i * n + j - 1] + 0.3f * a[i * n + j + 1];
}
APART void bordered(float *c, int m, int n, int k) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int r = -k / 16; r <= k / 16; r++) c[i * n + j] += j + r >= 0 && j + r < n ? a[i * n + j + r] * b[r + 8] : 0;
}
APART void every_other(float *c, int m, int n, int k) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n / 2; j++) c[i * n + 2 * j] = c[i * n + 2 * j] * a[k] + a[i * n + j] * b[j];
}
APART void dots(float *c, int m, int n, int k) {
  for (int i = 0; i < n - k; i++)
    for (int j = 0; j < n; j++) c[i] += b[i * n + j] * a[j + m];
}

int main(void) {
  void (*const all[])(float *, int, int, int) = {blended, triangle, stencil, bordered, every_other, dots};
  static float first[M * N];
  fill(a, COUNT(a), -1, 1), fill(b, COUNT(b), -1, 1), fill(start, COUNT(start), -1, 1);
  for (size_t n = 0; n < COUNT(all); n++) {
    for (int offset = 0; offset < 16; offset += 3) {
      memcpy(space + offset, start, sizeof start);
      all[n](space + offset, M, N, K);
      if (offset == 0) memcpy(first, space, sizeof first);
      if (memcmp(first, space + offset, sizeof first) != 0) abort();
    }
    SHOW(first);
  }
}
