#include <stdint.h>
#include <stdlib.h>

void split(int n, const uint8_t *rgb, uint8_t *r, uint8_t *g, uint8_t *b) {
#pragma scop
  for (int x = 0; x < n; x++) r[x] = rgb[3 * x], g[x] = rgb[3 * x + 1], b[x] = rgb[3 * x + 2];
#pragma endscop
}

void mix(int n, const uint8_t *a, const uint8_t *b, uint8_t *pairs) {
#pragma scop
  for (int x = 0; x < n; x++) {
    pairs[2 * x] = a[x] + b[x] > 255 ? 255 : a[x] + b[x];
    pairs[2 * x + 1] = (a[x] + b[x] + 1) / 2;
  }
#pragma endscop
}

void narrow(int n, const int16_t *a, const uint16_t *b, uint8_t *clamped, uint16_t *ninths) {
#pragma scop
  for (int x = 0; x < n; x++) {
    clamped[x] = a[x] < 0 ? 0 : a[x] > 255 ? 255 : a[x];
    ninths[x] = (b[x] & 4095) / 9;
  }
#pragma endscop
}

unsigned distance(int n, const uint8_t *a, const uint8_t *b) {
  unsigned sum = 0;
#pragma tilewright vectorize_body(sum, x)
  for (int x = 0; x < n; x++) sum += abs(a[x] - b[x]);
  return sum;
}
