/* Sums of products of bytes and shorts, which take several terms in each step. */
#include <stdint.h>

void bytes(int m, int n, int k, const uint8_t *a, const int8_t *b, int32_t *c) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int p = 0; p < k; p++) sum += a[i * k + p] * b[p * n + j];
      c[i * n + j] = sum;
    }
#pragma endscop
}

void with_zero_points(int m, int n, int k, uint8_t zero, const uint8_t *a, const int8_t *b, uint8_t *c) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int p = 1; p < k; p++) sum += (a[i * k + p] - zero) * (b[j * k + p] + 3);
      sum >>= 6;
      c[i * n + j] = (uint8_t)(sum < 0 ? 0 : sum > 255 ? 255 : sum);
    }
#pragma endscop
}

void shorts(int m, int n, int k, const int16_t *a, const int16_t *b, uint32_t *c) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      for (int j = 0; j < n; j++) c[i * n + j] += (uint32_t)(a[p * m + i] * b[p * n + j]);
#pragma endscop
}
