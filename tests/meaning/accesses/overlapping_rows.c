// Build: gcc -O2 -ffp-contract=off -fopenmp
// Tiled: from_rows into_rows
// Tables of rows, of which just one shares memory with another array.
#include "../data.h"

enum { N = 150 };
float a[N * N], b[N * N], c[N * N], *rows[N];

APART void from_rows(int n, float *const *left, const float *right, float *result) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) result[i * n + j] += left[i][k] * right[k * n + j];
}

APART void into_rows(int n, const float *left, const float *right, float *const *result) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) result[i][j] += left[i * n + k] * right[k * n + j];
}

static void start(int row, float *stray) {
  fill(a, COUNT(a), -0.1f, 0.1f), fill(b, COUNT(b), -0.1f, 0.1f), fill(c, COUNT(c), -1, 1);
  for (int i = 0; i < N; i++) rows[i] = a + i * N;
  rows[row] = stray;
}

int main(void) {
  static const int picked[] = {0, 77, N - 1};
  for (size_t at = 0; at < COUNT(picked); at++) {
    const int row = picked[at];
    start(row, a + row * N), from_rows(N, rows, b, c), SHOW(c);
    start(row, c + row * N), from_rows(N, rows, b, c), SHOW(c);
    start(row, c + row * N), into_rows(N, c, b, rows), SHOW(a), SHOW(c);
    start(row, a + 40 * N + 1), into_rows(N, c, b, rows), SHOW(a);
  }
}
