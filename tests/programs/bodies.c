/* Calls, conversions and conditions on data. */
#include <assert.h>
#include <math.h>
#include <stdbool.h>

#include "checks.h"

#define SWAP(a, b)       \
  do {                   \
    const float t = (a); \
    (a) = (b);           \
    (b) = t;             \
  } while (0)

enum { kLevels = 5 };
static float gain = 1.5f;

static int offset(int i, int j, int n) { return i * n + j; }
static const float *row_of(const float *a, int i, int n) { return a + i * n; }
static double leaky(double x) { return x > 0 ? x : 0.01 * x * gain; }

static unsigned char saturated(float x) {
  int value = (int)lrintf(x * 80);
  if (value < 0) return 0;
  if (value > 255) value = 255;
  return (unsigned char)value;
}

static float dot(const float *x, const float *y, int n, int step) {
  float sum = 0;
  for (int p = 0; p < n; p++) sum += x[p] * y[p * step];
  return sum;
}

static void add_scaled(float *to, const float *from, float factor, int n) {
  if (n <= 0) return;
  while (n-- > 0) *to++ += factor * *from++;
}

static void helpers(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      assert(j < n);
      const bool is_odd = (i + j) & 1;
      c[offset(i, j, n)] = (float)leaky(row_of(a, j, n)[i]) + saturated(b[offset(i, j, n)]) / kLevels + is_odd;
    }
#pragma endscop
}

static void calls_with_loops(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] = dot(a + i * n, b + j, n, n) - dot(b + i * n, a + j * n, n, 1);
  for (int i = 0; i < n; i++)
    for (int p = 0; p < n; p++)
      add_scaled(&c[i * n], &b[p * n], a[i * n + p], n);
#pragma endscop
}

static void swapping(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      if (a[i * n + j] < b[j]) SWAP(c[i * n + j], c[j * n + i]);
#pragma endscop
}

static void skipping_zeros(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int p = 0; p < n; p++) {
      if (a[i * n + p] < 0) continue;
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + p] * b[p * n + j];
    }
#pragma endscop
}

/* The condition is all that keeps these accesses inside their arrays. */
static void masked(int n, const int *is_valid, const float *from, float *to) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (is_valid[i * n + j]) to[i * n + j] = sqrtf(fabsf(from[i * n + j])) + 1000 / is_valid[i * n + j];
#pragma endscop
}

static void guarded_by_data(int n, const float *a, const float *b, float *c) {
  int *is_valid = calloc(n * n, sizeof *is_valid);
  float *half = floats(n * n / 2);
  for (int at = 0; at < n * n / 2; at++) is_valid[at] = (int)b[at];
  masked(n, is_valid, half, c);
  masked(n, is_valid, a, half);
  print_and_free(half, n * n / 2);
  free(is_valid);
}

static void with_bias(int n, const float *a, const float *bias, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = bias != NULL ? bias[j] : 0.0f;
      for (int p = 0; p < n; p++) sum += a[i * n + p] * a[j * n + p];
      if (sum < -9)
        sum = -9;
      else if (sum > 9)
        sum = 9;
      if (bias) sum += bias[i];
      c[i * n + j] += sum;
    }
#pragma endscop
}

static void optional_operand(int n, const float *a, const float *b, float *c) {
  with_bias(n, a, b, c);
  with_bias(n, a, NULL, c);
}

static void softmax(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float top = -INFINITY, sum = 0;
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > top) top = a[i * n + j];
    for (int j = 0; j < n; j++) sum += c[i * n + j] = expf(a[i * n + j] - top);
    for (int j = 0; j < n; j++) c[i * n + j] /= sum + fmaxf(b[j], 0);
  }
#pragma endscop
}

int main(void) {
  void (*const kernels[])(int, const float *, const float *, float *) = {
      helpers, calls_with_loops, swapping, skipping_zeros, guarded_by_data, optional_operand, softmax};
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int s = 0; s < SIZE_COUNT; s++) {
      const int n = sizes[s];
      float *a = floats(n * n), *b = floats(n * n), *c = floats(n * n);
      printf("%zu ", k);
      kernels[k](n, a, b, c);
      print_and_free(c, n * n);
      free(a);
      free(b);
    }
  return 0;
}
