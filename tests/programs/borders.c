/* The ways to keep a window inside its image. A skipped tap differs from a tap of zero where a
   weight is infinite, or a sum is a negative zero. */
#include <math.h>

#include "checks.h"

enum { kIn = 3, kOut = 19 };

static int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static int mirrored(int at, int n) {
  if (at < 0) at = -at - 1;
  if (at >= n) at = 2 * n - 1 - at;
  return at;
}

static float pixel(const float *x, int n, int row, int column) {
  if (row < 0 || column < 0 || row >= n || column >= n) return 0;
  return x[row * n + column];
}

static void convolve(int in, int out, int n, int size, int stride, int pad, const float *x, const float *w, float *y) {
  const int m = (n + 2 * pad - size) / stride + 1;
#pragma scop
  for (int k = 0; k < out; k++)
    for (int oy = 0; oy < m; oy++)
      for (int ox = 0; ox < m; ox++) {
        float sum = -0.0f;
        for (int c = 0; c < in; c++)
          for (int r = 0; r < size; r++)
            for (int s = 0; s < size; s++) {
              const int iy = oy * stride + r - pad, ix = ox * stride + s - pad;
              if (iy >= 0 && iy < n && ix >= 0 && ix < n)
                sum += x[(c * n + iy) * n + ix] * w[((k * in + c) * size + r) * size + s];
            }
        y[(k * m + oy) * m + ox] = sum;
      }
#pragma endscop
}

static void tested(int n, const float *x, const float *w, float *y) {
  if (n == 0) return;
  convolve(kIn, kOut, n, 3, 1, 1, x, w, y);
  convolve(kIn, kOut / 2, n, 3, 2, 1, x, w, y);
  convolve(kIn, 2, n, 5, 3, 2, x, w, y);
}

static void continued(int n, const float *x, const float *w, float *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < kOut; k++)
        for (int r = -1; r <= 1; r++) {
          if (i + r < 0 || i + r >= n) continue;
          for (int s = -1; s <= 1; s++) {
            if ((unsigned)(j + s) >= (unsigned)n) continue;
            for (int c = 0; c < kIn; c++)
              y[(i * n + j) * kOut + k] += x[((i + r) * n + j + s) * kIn + c] * w[(((r + 1) * 3 + s + 1) * kIn + c) * kOut + k];
          }
        }
#pragma endscop
}

static void zero_taps(int n, const float *x, const float *w, float *y) {
#pragma scop
  for (int k = 0; k < kOut; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int r = 0; r < 3; r++)
          for (int s = 0; s < 3; s++) {
            float value = 0;
            if (i + r >= 1 && i + r <= n && j + s >= 1 && j + s <= n) value = x[(i + r - 1) * n + j + s - 1];
            y[(k * n + i) * n + j] += value * w[k * 9 + r * 3 + s];
          }
#pragma endscop
}

static void ternaries(int n, const float *x, const float *w, float *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i * n + j] = (j > 0 ? x[i * n + j - 1] : w[1]) + (j + 1 < n ? x[i * n + j + 1] : 0) +
                     pixel(x, n, i - 1, j) * pixel(x, n, i + 1, j + 2);
#pragma endscop
}

static void clamped(int n, const float *x, const float *w, float *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int r = -2; r <= 2; r++)
        for (int s = -2; s <= 2; s++) {
          int column = j + s;
          if (column < 0) column = 0;
          if (column > n - 1) column = n - 1;
          sum += x[clamp(i + r, 0, n - 1) * n + column] * w[(r + 2) * 5 + s + 3];
        }
      y[i * n + j] = sum;
    }
#pragma endscop
}

static void reflected_and_wrapped(int n, const float *x, const float *w, float *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i * n + j] = w[1] * x[mirrored(i - 1, n) * n + mirrored(j + 1, n)] +
                     x[(i + 1) % n * n + (j + n - 1) % n];
#pragma endscop
}

static void pooled(int n, const float *x, const float *w, float *y) {
  const int m = (n + 1) / 2;
#pragma scop
  for (int c = 0; c < kIn; c++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) {
        float top = -INFINITY, sum = 0;
        int count = 0;
        for (int r = 2 * i - 1; r <= 2 * i + 1; r++)
          for (int s = 2 * j - 1; s <= 2 * j + 1; s++)
            if (r >= 0 && r < n && s >= 0 && s < n) {
              const float value = x[(c * n + r) * n + s];
              if (value > top) top = value;
              sum += value;
              count++;
            }
        y[(c * m + i) * m + j] = top + w[1] * sum / count;
      }
#pragma endscop
}

static void on_rows(int n, const float **rows, float *y) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i * n + j] = rows[i][j] + (i > 0 ? rows[i - 1][j] : 0) + (i + 1 < n && j > 0 ? rows[i + 1][j - 1] : 1);
#pragma endscop
}

static void table_of_rows(int n, const float *x, const float *w, float *y) {
  const float **rows = malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++) rows[i] = x + i * n;
  on_rows(n, rows, y);
  free(rows);
  (void)w;
}

int main(void) {
  void (*const kernels[])(int, const float *, const float *, float *) = {
      tested, continued, zero_taps, ternaries, clamped, reflected_and_wrapped, pooled, table_of_rows};
  const int planes[] = {kIn, kIn, 1, 1, 1, 1, kIn, 1};
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int s = 0; s < SIZE_COUNT; s++) {
      const int n = sizes[s];
      float *x = floats(planes[k] * n * n), *w = floats(kOut * kIn * 9), *y = floats(kOut * n * n);
      w[0] = INFINITY;
      for (int at = 27; at < 54; at++) w[at] = -0.0f;
      for (int at = 0; at < planes[k] * n * n; at++) x[at] = fabsf(x[at]) + 1;
      printf("%zu ", k);
      kernels[k](n, x, w, y);
      for (int at = 0; at < kOut * n * n; at++) y[at] = isnan(y[at]) ? 77 : y[at];
      print_and_free(y, kOut * n * n);
      free(x);
      free(w);
    }
  return 0;
}
