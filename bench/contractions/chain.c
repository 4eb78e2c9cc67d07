/* D = (A B) C, through a temporary. */
void chain(int m, int n, int k, const double A[m][k], const double B[k][n], const double C[n][k],
           double T[m][n], double D[m][k]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      T[i][j] = 0;
      for (int p = 0; p < k; p++)
        T[i][j] += A[i][p] * B[p][j];
    }
  for (int i = 0; i < m; i++)
    for (int j = 0; j < k; j++) {
      D[i][j] = 0;
      for (int p = 0; p < n; p++)
        D[i][j] += T[i][p] * C[p][j];
    }
#pragma endscop
}
