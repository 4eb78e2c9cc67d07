/* Solves an upper triangular system for many right-hand sides, from the last row up. */
void back_substitution(int n, int m, const double U[n][n], double X[n][m]) {
#pragma scop
  for (int j = 0; j < m; j++)
    for (int i = n - 1; i >= 0; i--) {
      for (int k = n - 1; k > i; k--)
        X[i][j] -= U[i][k] * X[k][j];
      X[i][j] /= U[i][i];
    }
#pragma endscop
}
