// Build: gcc -O2 -march=native -ffp-contract=off -fopenmp
// Build: clang-19 -O2 -march=native -ffp-contract=off -fopenmp
// Tiled: in_floats in_halves smoothed
// gcc and Clang round a _Float16 in different places. `compile` assumes gcc's.
#include "../data.h"

enum { N = 131 };

APART void in_floats(int n, const _Float16 *a, const _Float16 *b, _Float16 *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

APART void in_halves(int n, const _Float16 *a, const _Float16 *b, _Float16 *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

APART void smoothed(int n, _Float16 weight, const _Float16 *a, _Float16 *b) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      const _Float16 across = a[i * n + j - 1] + a[i * n + j + 1];
      b[i * n + j] = -(across + a[(i - 1) * n + j] + a[(i + 1) * n + j]) * weight / 3 + (_Float16)0.1;
    }
}

APART _Float16 clipped(int n, const unsigned char *bytes, _Float16 *a, _Float16 *b) {
  _Float16 most = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (a[i * n + j] < 0) b[j * n + i] = a[i * n + j];
      if (a[i * n + j] > most) most = a[i * n + j];
      a[i * n + j] = bytes[j] > 99 ? a[i * n + j] : bytes[i];
    }
  return most;
}

int main(void) {
  static float data[2 * N * N];
  static _Float16 a[N * N], b[N * N], c[N * N];
  const int sizes[] = {0, 1, 7, N};
  for (size_t size = 0; size < COUNT(sizes); size++) {
    const int n = sizes[size];
    fill(data, COUNT(data), -2, 2);
    for (int at = 0; at < N * N; at++) a[at] = data[at], b[at] = data[N * N + at] * (at % 5 ? 1 : 1e-5f);
    in_floats(n, a, b, c);
    SHOW(c);
    in_halves(n, a, b, c);
    SHOW(c);
    smoothed(n, (_Float16)0.7f, a, b);
    SHOW(b);
    printf("%a\n", (double)clipped(n, (const unsigned char *)data, a, b));
    SHOW(a);
    SHOW(b);
  }
}
