#include <math.h>
#include <stdint.h>
#include <stdlib.h>

void invert_keeping_alpha(int n, int m, const uint32_t *a, const uint32_t *b, uint32_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = a[y * m + x] ^ 0x00FFFFFFu;
}

void frame_difference(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = abs(a[y * m + x] - b[y * m + x]) > 20 ? 255 : 0;
}

void double_size(int n, int m, const uint16_t *a, const uint16_t *b, uint16_t *c) {
  for (int y = 0; y < 2 * n; y++)
    for (int x = 0; x < 2 * m; x++) c[y * 2 * m + x] = a[y / 2 * m + x / 2];
}

void sharpen(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++) {
      int v = 5 * a[y * m + x] - a[y * m + x - 1] - a[y * m + x + 1] - a[(y - 1) * m + x] - a[(y + 1) * m + x];
      c[y * m + x] = v < 0 ? 0 : v > 255 ? 255 : v;
    }
}

void blur_with_edges(int n, int m, const float *a, const float *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      int left = x > 0 ? x - 1 : 0, right = x < m - 1 ? x + 1 : m - 1;
      c[y * m + x] = 0.25f * a[y * m + left] + 0.5f * a[y * m + x] + 0.25f * a[y * m + right];
    }
}

void gradient_length(int n, int m, const float *a, const float *b, float *c) {
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = sqrtf(a[y * m + x] * a[y * m + x] + b[y * m + x] * b[y * m + x]);
}

void rotate_quarter(int n, int m, const uint32_t *a, const uint32_t *b, uint32_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[x * n + n - 1 - y] = a[y * m + x];
}

void to_planes(int n, int m, const uint8_t *a, const uint8_t *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++)
      for (int k = 0; k < 3; k++) c[(k * n + y) * m + x] = a[(y * m + x) * 3 + k] / 255.0f;
}

void vignette(int n, int m, const float *a, const float *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      float dx = (float)x / m - 0.5f, dy = (float)y / n - 0.5f;
      c[y * m + x] = a[y * m + x] * (1 - dx * dx - dy * dy);
    }
}

/* Tests b. */
void gamma_in_mask(int n, int m, const float *a, const uint8_t *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++)
      if (b[y * m + x]) c[y * m + x] = powf(a[y * m + x], 2.2f);
}
