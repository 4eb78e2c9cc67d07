#include <math.h>
#include <stdint.h>

void diffuse(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      c[i * m + j] = a[i * m + j] + 0.1 * (a[(i - 1) * m + j] + a[(i + 1) * m + j] + a[i * m + j - 1] +
                                           a[i * m + j + 1] - 4 * a[i * m + j]);
}

void sweep_with_change(int n, int m, const float *a, const float *b, float *c) {
  float change = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      float next = 0.25f * (a[(i - 1) * m + j] + a[(i + 1) * m + j] + a[i * m + j - 1] + a[i * m + j + 1]);
      change += fabsf(next - a[i * m + j]);
      c[i * m + j] = next;
    }
  c[0] = change;
}

void life(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      int alive = 0;
      for (int v = -1; v <= 1; v++)
        for (int u = -1; u <= 1; u++) alive += a[(i + v) * m + j + u] & 1;
      c[i * m + j] = alive == 3 || (alive == 4 && (a[i * m + j] & 1));
    }
}

void gravity(int n, int m, const float *a, const float *b, float *c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float fx = 0, fy = 0;
    for (int j = 0; j < m; j++) {
      float dx = b[2 * j] - a[2 * i], dy = b[2 * j + 1] - a[2 * i + 1];
      float r2 = dx * dx + dy * dy + 0.01f, pull = 1 / (r2 * sqrtf(r2));
      fx += dx * pull, fy += dy * pull;
    }
    c[2 * i] = fx, c[2 * i + 1] = fy;
  }
}

void integrate_down(int n, int m, const float *a, const float *b, float *c) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++) c[i * m + j] = c[(i - 1) * m + j] + a[i * m + j];
}

void matrix_vector(int n, int m, const double *a, const double *b, double *c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++) sum += a[i * m + j] * b[j];
    c[i] = sum;
  }
}

void swap_axes(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[j * n + i] = a[i * m + j];
}

void gauss_seidel(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      c[i * m + j] = 0.2 * (c[(i - 1) * m + j] + c[(i + 1) * m + j] + c[i * m + j - 1] + c[i * m + j + 1] + a[i * m + j]);
}
