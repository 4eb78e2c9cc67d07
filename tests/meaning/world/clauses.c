// Build: gcc -O2 -march=native -ffp-contract=off -fopenmp
// Build: clang-19 -O2 -march=native -ffp-contract=off -fopenmp -fpack-struct=4
// Tiled: sets_flag product
// What a pragma means beyond its loops.
#include <omp.h>
#include "../data.h"

enum { N = 200, rows = 16 };
static double a[N][N], b[N][N], c[N][N];
static int owner[N], asked;
static _Thread_local double gain = 1;

#define PRODUCT(term)             \
  for (int i = 0; i < n; i++)     \
    for (int j = 0; j < n; j++)   \
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j] * (term)

APART void product(int n) { PRODUCT(2); }

APART int sets_flag(int n, int any) {
#pragma omp parallel for reduction(| : any)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
      any = 1;
    }
  return any;
}

APART void reads_identity(int n, double scale) {
#pragma omp parallel for reduction(* : scale)
  PRODUCT(scale);
}

static double own_gain(void) { return gain; }

APART void reads_own_variable(int n) {
#pragma omp parallel num_threads(2)
  gain = 1 + omp_get_thread_num();
#pragma omp parallel for num_threads(2) schedule(static)
  PRODUCT(own_gain());
}

static int pick_threads(void) { return ++asked > 0 ? 2 : 1; }

APART void asks(int n) {
#pragma omp parallel for num_threads(pick_threads())
  PRODUCT(1);
}

APART void shadowed(int n, int rows) {
#pragma omp parallel num_threads(2)
  {
    const int thread = omp_get_thread_num();
#pragma omp for schedule(static, rows)
    for (int i = 0; i < n; i++) {
      owner[i] = thread;
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

APART void in_lanes_if(int n) {
#pragma omp parallel
  {
#pragma omp for simd if (simd : n > 4)
    PRODUCT(3);
#pragma omp for simd if (n > 4)
    PRODUCT(5);
    if (n < 0) puts("negative");
  }
}

int main(void) {
  for (int at = 0; at < N * N; at++) a[at / N][at % N] = at % 17 / 64.0, b[at % N][at / N] = at % 23 / 70.0;
  product(N);
  printf("%d\n", sets_flag(N, 4));
  reads_identity(N, 5), SHOW(c);
  reads_own_variable(N), SHOW(c);
  asks(N), shadowed(N, 50), in_lanes_if(N);
  SHOW(c), SHOW(owner);
  printf("%d\n", asked);
  return 0;
}
