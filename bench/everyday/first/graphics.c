#include <math.h>
#include <stdint.h>

void alpha_blend(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++)
      for (int channel = 0; channel < 3; channel++) {
        int at = 4 * (y * m + x), alpha = a[at + 3];
        c[at + channel] = (a[at + channel] * alpha + b[at + channel] * (255 - alpha)) / 255;
      }
}

void pack_565(int n, int m, const uint32_t *a, const uint32_t *b, uint16_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      uint32_t pixel = a[y * m + x];
      c[y * m + x] = (pixel >> 8 & 0xF800) | (pixel >> 5 & 0x7E0) | (pixel >> 3 & 0x1F);
    }
}

void transform_vertices(int n, int m, const float *a, const float *b, float *c) {
  for (int mesh = 0; mesh < n; mesh++)
    for (int v = 0; v < m; v++)
      for (int row = 0; row < 4; row++) {
        float sum = 0;
        for (int k = 0; k < 4; k++) sum += b[4 * row + k] * a[4 * (mesh * m + v) + k];
        c[4 * (mesh * m + v) + row] = sum;
      }
}

void normalize_vectors(int n, int m, const float *a, const float *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      const float *v = a + 3 * (y * m + x);
      float scale = 1 / sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + 1e-9f);
      for (int k = 0; k < 3; k++) c[3 * (y * m + x) + k] = v[k] * scale;
    }
}

void gradient_fill(int n, int m, const uint32_t *a, const uint32_t *b, uint32_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = 0xFF000000u | (y & 255) << 8 | (x & 255);
}

/* Tests b. */
void depth_test(int n, int m, const float *a, const float *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++)
      if (b[y * m + x] > 0) c[y * m + x] = 0.5f * a[y * m + x] + b[y * m + x];
}

void tone_map(int n, int m, const float *a, const float *b, uint8_t *c) {
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = (uint8_t)(255 * a[y * m + x] / (1 + a[y * m + x]));
}
