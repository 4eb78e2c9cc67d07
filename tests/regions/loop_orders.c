/* One product in other loop orders and layouts. */

void kji(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {
#pragma scop
  for (int p = 0; p < k; p++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < m; i++)
        C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

void all_transposed(int m, int n, int k, float A[k][m], float B[n][k], float C[n][m]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      for (int j = 0; j < n; j++)
        C[j][i] = C[j][i] - B[j][p] * A[p][i];
#pragma endscop
}

void downward(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {
  int i, j, p;
#pragma scop
  for (i = m - 1; i >= 0; i--)
    for (j = n; j > 0; --j)
      for (p = k - 1; p >= 0; p -= 1)
        C[i][j - 1] += A[i][p] * B[p][j - 1];
#pragma endscop
}

void strided(int m, int n, int k, float A[m][k], float B[k][n], float C[m][n]) {
#pragma scop
  for (int i = 1; i <= m - 1; i++)
    for (int j = 0; j < n; j += 2)
      for (int p = 0; p != k; p = p + 1)
        C[i][j] += A[i - 1][p] * B[p][j];
#pragma endscop
}

void same_operand(int n, int k, double A[n][k], double C[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        C[i][j] += A[i][p] * A[j][p];
#pragma endscop
}

void window(int lo, int hi, int k, double A[][k], double B[k][hi], double C[][hi]) {
#pragma scop
  for (int i = lo; i < hi; i++)
    for (int j = lo; j < (hi < 90 ? hi : 90); j++)
      for (int p = 0; p < k / 2; p++)
        C[i][j] += A[i][2 * p + 1] * B[p][j];
#pragma endscop
}
