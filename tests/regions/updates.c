/* Updates other than a sum of products. */
#include <math.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

static inline int larger(int a, int b) {
  if (a > b) return a;
  return b;
}

void min_macro(int m, int n, int k, int A[m][k], int B[k][n], int C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] = MIN(C[i][j], A[i][p] + B[p][j]);
#pragma endscop
}

void min_library(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double best = INFINITY;
      for (int p = 0; p < k; p++)
        best = fmin(best, A[i][p] + B[p][j]);
      C[i][j] = best;
    }
#pragma endscop
}

void max_function(int m, int n, int k, int A[m][k], int B[n][k], int C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] = larger(C[i][j], abs(A[i][p] - B[j][p]));
#pragma endscop
}

void euclidean(int m, int n, int k, float A[m][k], float B[n][k], float C[m][n]) {
  float sum, step;
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      sum = 0;
      for (int p = 0; p < k; p++) {
        step = fabsf(A[i][p] - B[j][p]);
        sum += step * step;
      }
      C[i][j] = expf(-sqrtf(sum));
    }
#pragma endscop
}

void skipping_zeros(int m, int n, int k, int A[m][k], int B[k][n], int C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      if (A[i][p] != 0)
        for (int j = 0; j < n; j++)
          C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

void counting(int m, int n, int k, float A[m][k], float B[k][n], int C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        if (A[i][p] > 0 && B[p][j] > A[i][p])
          C[i][j] += 2;
        else
          C[i][j] -= 1;
#pragma endscop
}

void two_sums(int m, int n, int k, float Ar[m][k], float Ai[m][k], float Br[k][n], float Bi[k][n],
              float Cr[m][n], float Ci[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      Cr[i][j] = Ci[i][j] = 0;
      for (int p = 0; p < k; p++) {
        Cr[i][j] += Ar[i][p] * Br[p][j] - Ai[i][p] * Bi[p][j];
        Ci[i][j] += Ar[i][p] * Bi[p][j] + Ai[i][p] * Br[p][j];
      }
    }
#pragma endscop
}
