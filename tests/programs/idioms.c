/* Everyday ways to write loops that are affine only underneath. */
#include "checks.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

static int wrap(int x, int n) { return (x % n + n) % n; }

static void strided(int n, int stride, int dilation, const float *x, const float *w, float *y) {
#pragma scop
  for (int row = 0; row < n; row++)
    for (int i = 0; i < n; i++)
      for (int r = 0; r < 3; r++) y[row * n + i] += x[i * stride + r * dilation] * w[row * 3 + r];
#pragma endscop
}

static void blocked(int n, int block, const float *a, float *c) {
#pragma scop
  for (int ii = 0; ii < n; ii += block)
    for (int jj = 0; jj < n; jj += block)
      for (int i = ii; i < MIN(ii + block, n); i++)
        for (int j = jj; j < MIN(jj + block, n); j++) c[j * n + i] += a[i * n + j];
#pragma endscop
}

/* Returns the plane that holds the result. */
static float *swapped(int n, int steps, float *now, float *next) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] = 0.25f * (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j - 1] + now[i * n + j + 1]);
    float *const old = now;
    now = next, next = old;
  }
#pragma endscop
  return now;
}

static void planes(int n, int from, int to, float u[2][n][n]) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) u[to][i][j] = u[from][i - 1][j] - 0.5f * u[from][i][j - 1];
#pragma endscop
}

static void flat_clamp(int n, const float *a, float *c) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const int at = y * n + x;
      c[at] = a[y == 0 ? at : at - n] + a[x == n - 1 ? at : at + 1];
    }
#pragma endscop
}

static void torus(int n, const float *a, float *c) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) c[y * n + x] += a[wrap(y - 1, n) * n + wrap(x + 1, n)];
#pragma endscop
}

static void countdown(size_t n, const float *a, float *c) {
#pragma scop
  for (size_t i = n; i > 0 && i--;)
    for (size_t j = 0; j < n; j++)
      for (size_t k = i + 1; k < n; k++) c[i * n + j] -= 0.01f * a[i * n + k] * c[k * n + j];
#pragma endscop
}

static void nested_minima(int n, int m, const float *a, float *c) {
#pragma scop
  for (int i = 0; i < MIN(MIN(n, m), 90); i++)
    for (int j = 0; j < n; j++) c[i * n + j] = MIN(MIN(a[i * n + j], c[i * n + j]), MIN(a[j], 1.5f));
#pragma endscop
}

int main(void) {
  for (int size = 0; size < SIZE_COUNT; size++) {
    const int n = sizes[size];
    const size_t row = (size_t)n, all = row * row;
    float *a = floats(all), *c = floats(all), *w = floats(3 * row);
    for (int stride = 0; stride < 5; stride++) {
      const int dilation = 1 + stride % 3;
      float *x = floats(n == 0 ? 0 : (size_t)((n - 1) * stride + 2 * dilation + 1));
      strided(n, stride, dilation, x, w, c);
      free(x), print_hash(c, 4 * all);
    }
    for (int block = 1; block < 200; block = 3 * block + 2) blocked(n, block, a, c);
    print_hash(c, 4 * all);
    for (int steps = 0; steps < 20; steps = 2 * steps + 1 + steps % 2) {
      printf("%d\n", swapped(n, steps, a, c) == a);
      print_hash(a, 4 * all), print_hash(c, 4 * all);
    }
    swapped(n, 3, c, c);
    float *u = floats(2 * all);
    for (int pair = 0; pair < 4 && n > 0; pair++) planes(n, pair / 2, pair % 2, (float (*)[n][n])u);
    print_and_free(u, 2 * all);
    flat_clamp(n, a, c);
    torus(n, a, c);
    print_hash(c, 4 * all);
    countdown(row, a, c);
    nested_minima(n, n - 3, a, c);
    free(a), free(w), print_and_free(c, all);
  }
  return 0;
}
