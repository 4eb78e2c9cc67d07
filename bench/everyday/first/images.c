#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static inline uint8_t clamp8(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

void brighten(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = clamp8(a[y * m + x] + 40);
}

void binarize(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = a[y * m + x] > b[y * m + x] ? 255 : 0;
}

void to_grey(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      const uint8_t *p = a + 3 * (y * m + x);
      c[y * m + x] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
    }
}

void mean_filter(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++) {
      int sum = 0;
      for (int v = -1; v <= 1; v++)
        for (int u = -1; u <= 1; u++) sum += a[(y + v) * m + x + u];
      c[y * m + x] = sum / 9;
    }
}

void sobel(int n, int m, const uint8_t *a, const uint8_t *b, int16_t *c) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++) {
      const uint8_t *p = a + y * m + x;
      int gx = p[-m + 1] + 2 * p[1] + p[m + 1] - p[-m - 1] - 2 * p[-1] - p[m - 1];
      int gy = p[m - 1] + 2 * p[m] + p[m + 1] - p[-m - 1] - 2 * p[-m] - p[-m + 1];
      c[y * m + x] = abs(gx) + abs(gy);
    }
}

void halve(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++)
      c[y * m + x] = (a[4 * y * m + 2 * x] + a[4 * y * m + 2 * x + 1] + a[(4 * y + 2) * m + 2 * x] +
                      a[(4 * y + 2) * m + 2 * x + 1] + 2) / 4;
}

void transpose_bytes(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[x * n + y] = a[y * m + x];
}

void mirror(int n, int m, const uint32_t *a, const uint32_t *b, uint32_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = a[y * m + m - 1 - x];
}

void dilate(int n, int m, const uint16_t *a, const uint16_t *b, uint16_t *c) {
#pragma omp parallel for
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++) {
      uint16_t most = 0;
      for (int v = -1; v <= 1; v++)
        for (int u = -1; u <= 1; u++)
          if (a[(y + v) * m + x + u] > most) most = a[(y + v) * m + x + u];
      c[y * m + x] = most;
    }
}

void summed_area(int n, int m, const uint8_t *a, const uint8_t *b, uint32_t *c) {
  for (int y = 1; y < n; y++) {
    uint32_t row = 0;
    for (int x = 0; x < m; x++) {
      row += a[y * m + x];
      c[y * m + x] = c[(y - 1) * m + x] + row;
    }
  }
}

void gaussian_rows(int n, int m, const float *a, const float *b, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      float sum = 0;
      for (int k = 0; k < 7; k++) sum += b[k] * a[y * (m + 6) + x + k];
      c[y * m + x] = sum;
    }
}

/* Tests b. */
void masked_copy(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++)
      if (b[y * m + x]) c[y * m + x] = a[y * m + x];
}
