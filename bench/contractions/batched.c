/* Many small products. */
void batched(int count, int m, int n, int k, const float A[count][m][k],
             const float B[count][k][n], float C[count][m][n]) {
#pragma scop
  for (int b = 0; b < count; b++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        C[b][i][j] = 0;
        for (int p = 0; p < k; p++)
          C[b][i][j] += A[b][i][p] * B[b][p][j];
      }
#pragma endscop
}
