/* Element types, and C's conversions between them. */
#include <stddef.h>
#include <stdint.h>

void widening(int m, int n, int k, int8_t A[m][k], uint8_t B[k][n], int32_t C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

void narrow(int m, int n, int k, short A[m][k], short B[n][k], short C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] += A[i][p] * B[j][p] * 100;
#pragma endscop
}

void wide(size_t m, size_t n, size_t k, const uint64_t *A, const uint64_t *B, uint64_t *C) {
#pragma scop
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t p = 0; p < k; p++)
        C[i * n + j] = C[i * n + j] * 0x9E3779B97F4A7C15u + (A[i * k + p] ^ B[p * n + j]);
#pragma endscop
}

void double_sum(int m, int n, int k, float A[m][k], float B[k][n], float C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int p = 0; p < k; p++)
        sum += A[i][p] * B[p][j];
      C[i][j] = (float)(sum / k);
    }
#pragma endscop
}

void double_constant(int m, int n, int k, float A[m][k], float B[k][n], float C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] += 0.1 * A[i][p] * B[p][j] + (i - j);
#pragma endscop
}

void bits(int m, int n, int k, unsigned char A[m][k], unsigned char B[k][n], char C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] ^= A[i][p] & B[p][j];
#pragma endscop
}

/* Each type has its own instructions for a minimum and a maximum. */
#define CLAMPED(x, low, high) ((x) < (high) ? (x) : (high)) > (low) ? ((x) < (high) ? (x) : (high)) : (low)

void clamps(int m, int n, int a[m][n], unsigned b[m][n], long c[m][n], unsigned long d[m][n],
            double e[m][n]) {
#pragma scop
  for (int i = 2; i < m; i++)
    for (int j = 0; j < n; j++) {
      a[i][j] = CLAMPED(a[i][j], a[0][j], a[1][j]);
      b[i][j] = CLAMPED(b[i][j], b[0][j], -b[1][j]);
      c[i][j] = CLAMPED(c[i][j], c[0][j], c[1][j]);
      d[i][j] = CLAMPED(d[i][j], d[0][j], -d[1][j]);
      e[i][j] = CLAMPED(e[i][j], e[0][j], e[1][j]);
    }
#pragma endscop
}
