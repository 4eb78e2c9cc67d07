/* Many tridiagonal systems, one in each row. */
void tridiagonal(int m, int n, const float off[m][n], float diagonal[m][n], float x[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++) {
    for (int j = 1; j < n; j++) {
      float factor = off[i][j] / diagonal[i][j - 1];
      diagonal[i][j] -= factor * off[i][j];
      x[i][j] -= factor * x[i][j - 1];
    }
    for (int j = n - 2; j >= 0; j--)
      x[i][j] = (x[i][j] - off[i][j + 1] * x[i][j + 1]) / diagonal[i][j];
  }
#pragma endscop
}
