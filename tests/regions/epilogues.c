/* Sums whose first and last statements run in the register kernel. */
void clamped(int m, int n, int k, const float *a, const float *b, const float *bias, float *c) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int p = 0; p < k; p++) sum += a[i * k + p] * b[p * n + j];
      sum += bias[j];
      c[i * n + j] = sum > 0 ? sum : 0;
    }
#pragma endscop
}

void two_results(int l, int m, int n, int k, double a[l][m][k], double b[k][n], double c[l][m][n],
                 double d[l][m][n]) {
#pragma scop
  for (int h = 0; h < l; h++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        c[h][i][j] = d[h][i][j] * i;
        for (int p = 2; p < k; p++) c[h][i][j] += a[h][i][p] * b[p][j];
        d[h][i][j] -= c[h][i][j] + h;
      }
#pragma endscop
}
