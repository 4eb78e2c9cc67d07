/* Times one product and one stencil in the forms that people write, over their array form. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 101, STEPS = 40 };

typedef struct {
  int rows, columns;
  double *data;
} Matrix;

#define AT(matrix, i, j) (matrix)->data[(i) * (matrix)->columns + (j)]

static void product_arrays(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++) C[i][j] += A[i][p] * B[p][j];
}

static void product_flat(int m, int n, int k, double *a, double *b, double *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++) c[i * n + j] += a[i * k + p] * b[p * n + j];
}

static void product_scalar(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = C[i][j];
      for (int p = 0; p < k; p++) sum += A[i][p] * B[p][j];
      C[i][j] = sum;
    }
}

static void product_structs(const Matrix *a, const Matrix *b, Matrix *c) {
  for (int i = 0; i < c->rows; i++)
    for (int j = 0; j < c->columns; j++)
      for (int p = 0; p < a->columns; p++) AT(c, i, j) += AT(a, i, p) * AT(b, p, j);
}

static void product_size_t(size_t m, size_t n, size_t k, double *a, double *b, double *c) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t p = 0; p < k; p++) c[i * n + j] += a[i * k + p] * b[p * n + j];
}

#define SWEEP(type, to, from)          \
  for (type i = 1; i < m - 1; i++)     \
    for (type j = 1; j < n - 1; j++) \
  to(i, j) = (from(i - 1, j) + from(i, j - 1) + from(i, j + 1) + from(i + 1, j)) * 0.25
#define STENCIL(type, u, v)            \
  for (type t = 0; t < STEPS; t++) { \
    SWEEP(type, v, u);                 \
    SWEEP(type, u, v);                 \
  }
#define ARRAY_U(i, j) U[i][j]
#define ARRAY_V(i, j) V[i][j]
#define FLAT_U(i, j) u[(i) * n + (j)]
#define FLAT_V(i, j) v[(i) * n + (j)]
#define STRUCT_U(i, j) AT(u, i, j)
#define STRUCT_V(i, j) AT(v, i, j)

static void stencil_arrays(int m, int n, double U[m][n], double V[m][n]) {
  STENCIL(int, ARRAY_U, ARRAY_V)
}

static void stencil_flat(int m, int n, double *u, double *v) { STENCIL(int, FLAT_U, FLAT_V) }

static void stencil_scalar(int m, int n, double U[m][n], double V[m][n]) {
  for (int t = 0; t < STEPS; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        double sum = U[i - 1][j] + U[i][j - 1];
        sum += U[i][j + 1];
        sum += U[i + 1][j];
        V[i][j] = sum * 0.25;
      }
    SWEEP(int, ARRAY_U, ARRAY_V);
  }
}

static void stencil_structs(Matrix *u, Matrix *v) {
  const int m = u->rows, n = u->columns;
  STENCIL(int, STRUCT_U, STRUCT_V)
}

static void stencil_size_t(size_t m, size_t n, double *u, double *v) {
  STENCIL(size_t, FLAT_U, FLAT_V)
}

static Matrix new_matrix(int rows, int columns) {
  const Matrix matrix = {rows, columns, malloc(sizeof(double) * rows * columns)};
  for (int at = 0; at < rows * columns; at++) matrix.data[at] = 1 + rand() % 100 / 100.0;
  return matrix;
}

static double seconds(int form, Matrix *a, Matrix *b, Matrix *c, Matrix *d) {
  const int m = c->rows, n = c->columns, k = a->columns;
  void *A = a->data, *B = b->data, *C = c->data, *D = d->data;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  switch (form) {
    case 0: product_arrays(m, n, k, A, B, C); break;
    case 1: product_flat(m, n, k, A, B, C); break;
    case 2: product_scalar(m, n, k, A, B, C); break;
    case 3: product_structs(a, b, c); break;
    case 4: product_size_t(m, n, k, A, B, C); break;
    case 5: stencil_arrays(m, n, C, D); break;
    case 6: stencil_flat(m, n, C, D); break;
    case 7: stencil_scalar(m, n, C, D); break;
    case 8: stencil_structs(c, d); break;
    default: stencil_size_t(m, n, C, D); break;
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
  static const char *const names[] = {"arrays", "flat pointers", "a scalar sum", "structs", "size_t"};
  Matrix a = new_matrix(701, 787), b = new_matrix(787, 907);
  Matrix c = new_matrix(701, 907), d = new_matrix(701, 907);
  for (int kernel = 0; kernel < 2; kernel++) {
    double ratios[5][RUNS];
    for (int run = 0; run < RUNS; run++) {
      double times[5];
      for (int turn = run; turn < run + 5; turn++)
        times[turn % 5] = seconds(5 * kernel + turn % 5, &a, &b, &c, &d);
      for (int form = 0; form < 5; form++) ratios[form][run] = times[form] / times[0];
    }
    for (int form = 1; form < 5; form++) {
      qsort(ratios[form], RUNS, sizeof(double), ascending);
      printf("%s with %s: %.2f\n", kernel ? "stencil" : "product", names[form], ratios[form][RUNS / 2]);
    }
  }
  return 0;
}
