// Calls of libm that a compiler computes itself, or replaces, once it knows an argument.
// Build: gcc -O3 -march=native -ffp-contract=off -fopenmp
// Build: clang-19 -O3 -march=native -ffp-contract=off -fopenmp
// Build: clang-19 -O2 -ffp-contract=off -fopenmp
// Tiled: literal_powers gamma_curve
#include <math.h>

#include "../data.h"

enum { N = 300 };
static float a[N][N + 8], c[N][N];
static const float taps[] = {-0.63f, 0.11f, 0.48f, 0.85f, 1.22f};

static inline float bump(int at) { return tanhf((float)at * 0.37f - 1); }

APART void by_counter(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 7; k++) c[i][j] += a[i][j + k] * bump(k);
}
APART void by_table(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 5; k++) c[i][j] += a[i][j + k] * sinhf(taps[k]);
}
APART void by_local(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float slope = 0.85f;
      c[j][i] += a[i][j] * tanhf(slope);
    }
}
APART void by_exponent(int n) {
  const float half = 0.5f;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += powf(half, a[i][j]) + powf(a[i][j], half);
}
static inline float squash(float x) { return tanhf(x); }
static struct { float gain; } model;
APART void by_helper(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 7; k++) c[i][j] += squash(a[i][j + k]) * squash((float)k * 0.37f - 1);
}
APART void by_member(int n) {
  model.gain = 0.85f;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += a[i][j] * tanhf(model.gain);
}
static volatile float exponent = 2;
APART void by_test(int n) {
  const float power = exponent;
  if (power != 2) return;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += powf(a[i][j], power);
}
APART void literal_powers(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += (float)(pow(2, a[i][j]) + pow(a[i][j], 0.5) + pow(a[i][j], -1)) * tanhf(0.85f);
}
APART void gamma_curve(int n) {
  float gamma = 2.2f;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += powf(a[i][j], 1 / gamma);
}
APART void by_arm(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += tanhf(j == 0 ? 0.85f : a[i][j]) * sinhf(a[i][j] > 0.5f ? 0.48f : a[i][j]);
}
static APART void through(int n, float *slopes, float *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      slopes[i * n + j] = 0.85f;
      out[j * n + i] = tanhf(slopes[i * n + j]) + expf(a[i][j]);
    }
}
static float slopes[N * N];
APART void by_store(int n) { through(n, slopes, c[0]); }

int main(void) {
  void (*const all[])(int) = {by_counter, by_table, by_local, by_exponent, by_helper, by_member, by_test, literal_powers, gamma_curve, by_arm, by_store};
  fill(a[0], N * (N + 8), 0.1f, 9);
  for (size_t n = 0; n < COUNT(all); n++) fill(c[0], N * N, 0, 0), all[n](N), SHOW(c);
}
