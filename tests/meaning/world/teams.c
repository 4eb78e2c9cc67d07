// Build: gcc -O2 -march=native -ffp-contract=off -fopenmp
// Build: clang-19 -O2 -march=native -ffp-contract=off -fopenmp
// Tiled: product collapsed chunked by_chunks
// Loops that the user's own threads share out.
#include <omp.h>
#include "../data.h"

enum { N = 211 };
static double a[N][N], b[N][N], c[N][N], d[N][N];
static int owner[N];

APART void product(int n) {
#pragma omp for schedule(static) nowait
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

// With no barrier before it, this is right only if each thread gets the rows that it had.
APART void same_rows(int n) {
#pragma omp for schedule(static)
  for (int i = 0; i < n; i++) {
    owner[i] = omp_get_thread_num();
    for (int j = 0; j < n; j++) d[i][j] += c[i][n - 1 - j];
  }
}

APART void collapsed(int n) {
  int i, j, k;
  double sum;
#pragma omp for collapse(2) private(k, sum)
  for (i = n - 1; i >= 0; i--)
    for (j = 0; j < n; j++) {
      sum = 0;
      for (k = 0; k < n; k++) sum += d[k][i] * b[k][j];
      c[i][j] = sum;
    }
}

// Each thread has a factor of its own, so the result shows which thread had which row.
APART void chunked(int n, double factor) {
#pragma omp for schedule(static, 16)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) d[i][j] += factor * a[i][k] * b[k][j];
}

APART void uneven(int n) {
#pragma omp for schedule(dynamic)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k <= i; k++) c[i][j] += a[i][k] * d[k][j];
}

// Only the chunks keep two threads from one row.
APART void by_chunks(int n) {
#pragma omp for schedule(dynamic, 64)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) d[i / 64][j] += a[i][k] * b[k][j];
}

static long total;

APART void count(int n) {
#pragma omp for reduction(+ : total)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) total += c[j][i] > d[i][j];
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 13, 97, N};
  for (int at = 0; at < N * N; at++) a[at / N][at % N] = at % 17 / 64.0 - 0.1, b[at % N][at / N] = at % 23 / 70.0 - 0.15;
  for (int size = 0; size < 6; size++) {
    const int n = sizes[size];
#pragma omp parallel num_threads(3)
    {
      product(n);
      same_rows(n);
      collapsed(n);
      chunked(n, 1.0 / (1 + omp_get_thread_num()));
      uneven(n);
      by_chunks(n);
      count(n);
    }
    // Outside a team, one thread takes all.
    product(n);
    SHOW(c), SHOW(d);
    printf("%ld %d\n", total, n > 0 ? owner[n - 1] : 0);
  }
  return 0;
}
