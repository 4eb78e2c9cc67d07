/* C = beta C + alpha A' B, with the columns outermost. */
void scaled_transposed(int m, int n, int k, double alpha, double beta, const double A[k][m],
                       const double B[k][n], double C[m][n]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) {
      C[i][j] *= beta;
      for (int p = 0; p < k; p++)
        C[i][j] += alpha * A[p][i] * B[p][j];
    }
#pragma endscop
}
