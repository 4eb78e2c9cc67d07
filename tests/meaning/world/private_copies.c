// Build: gcc -O2 -ffp-contract=off -fopenmp
// Tiled: counter_of_team listed
// A thread's own copy of a variable does not replace the value that a region left in it.
#include "../data.h"

enum { N = 200 };
float a[N][N], c[N][N], gain = 2;
int omp_get_thread_num(void);

APART int counter_of_team(int n) {
  int i = -1, j, k;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
#pragma omp parallel for
  for (i = 0; i < 5; i++) a[i][0] = 1;
  return i;
}

APART int listed(int n) {
  int i = -1, j, k;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
#pragma omp parallel private(i)
  {
    i = omp_get_thread_num();
    if (i == 0) a[0][0] = 3;
  }
  return i;
}

static float scaled(float x) { return gain * x; }
APART float names_no_global(int n, const float *x, float *y) {
  float top = 0;
#pragma omp parallel for default(none) shared(n, x, y) reduction(max : top)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += scaled(x[i * n + k]) * x[k * n + j];
      y[i * n + j] = sum;
      if (sum > top) top = sum;
    }
  return top;
}

int main(void) {
  fill(a[0], N * N, -1, 1);
  printf("%d\n", counter_of_team(N));
  printf("%d\n", listed(N));
  printf("%a\n", names_no_global(N, a[0], c[0]));
}
