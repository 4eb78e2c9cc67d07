// Build: gcc -O2 -march=native -ffp-contract=off -fopenmp
// Build: clang-19 -O2 -march=native -ffp-contract=off -fopenmp
// Tiled: product scaled_rows each divided
// Each kernel runs on finite numbers, and then with infinities, NaN and zeros of both signs.
#include <complex.h>
#include <math.h>

#include "../data.h"

enum { N = 67, M = 131 };
typedef double complex number;

APART void product(int n, const number a[n][n], const number b[n][n], number c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * conj(b[k][j]);
}

static inline number times(number x, number y) { return cimag(x) > 0 ? x * y : -y; }

APART void scaled_rows(int n, number alpha, const number *a, const number *b, number *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      const number factor = alpha * a[i * n + k];
      for (int j = 0; j < n; j++) c[i * n + j] += factor * b[k * n + j];
    }
}

APART void each(int n, int m, float complex *z, const float complex *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      z[i * m + j] *= w[i * m + j];
      z[i * m + j] = 2 * z[i * m + j] - 0.5f * I + (1.5f - w[j]);
    }
}

APART void divided(int n, number *z, const number *w, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (w[j] != 1) z[i * n + j] = z[i * n + j] / w[i * n + j] + x[j] / w[j] + z[i * n + j] / x[i];
}

APART number parts(int n, const number *z, const number *w, double *x, number *out) {
  number sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      number t = times(z[i * n + j], w[j]);
      __imag__ t = creal(t) - __imag__ t;
      x[i * n + j] = cabs(t);
      out[i * n + j] = __builtin_complex(cimag(t), creal(t));
      sum += out[i * n + j];
    }
  return sum;
}

// Which NaN an operation hands on is the compiler's choice.
static void show_numbers(const char *name, const double *data, size_t count) {
  static double copy[2 * N * N];
  for (size_t at = 0; at < count; at++) copy[at] = isnan(data[at]) ? NAN : data[at];
  show(name, copy, count * sizeof *copy);
}

int main(void) {
  static float first[2 * N * M], second[2 * N * M];
  static double a[2 * N * N], b[2 * N * N], c[2 * N * N], x[N * N];
  const float odd[] = {INFINITY, -INFINITY, NAN, 0.0f, -0.0f, 1, 1e38f};
  for (int round = 0; round < 2; round++) {
    fill(first, COUNT(first), -1, 1);
    fill(second, COUNT(second), -1, 1);
    for (int at = 0; round == 1 && at < 7 * 7 * 7 * 7; at++) {
      first[2 * at] = odd[at % 7], first[2 * at + 1] = odd[at / 7 % 7];
      second[2 * at] = odd[at / 49 % 7], second[2 * at + 1] = odd[at / 343];
    }
    const int sizes[] = {0, 1, 7, N};
    for (size_t size = 0; size < COUNT(sizes); size++) {
      const int n = sizes[size];
      for (size_t at = 0; at < COUNT(a); at++) a[at] = first[at], c[at] = b[at] = second[at];
      for (size_t at = 0; at < COUNT(x); at++) x[at] = second[at];
      if (n > 0) product(n, (const void *)a, (const void *)b, (void *)c);
      show_numbers("product", c, COUNT(c));
      scaled_rows(n, __builtin_complex(x[N * N - 1], 0.25), (number *)a, (number *)b, (number *)c);
      show_numbers("scaled_rows", c, COUNT(c));
      const number sum = parts(n, (number *)a, (number *)b, x, (number *)c);
      show_numbers("sum", (const double *)&sum, 2);
      show_numbers("parts", c, COUNT(c));
      show_numbers("sizes", x, COUNT(x));
      divided(n, (number *)a, (number *)b, x);
      show_numbers("divided", a, COUNT(a));
    }
    each(N, M, (float complex *)first, (float complex *)second);
    for (size_t at = 0; at < COUNT(first); at++) first[at] = isnan(first[at]) ? NAN : first[at];
    SHOW(first);
  }
}
