/* Both operands run along the sum, which a scalar holds and which is scaled afterwards. */
void gram(int m, int n, int k, float scale, const float A[m][k], const float B[n][k],
          float C[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int p = 0; p < k; p++)
        sum += A[i][p] * B[j][p];
      C[i][j] = scale * sum;
    }
#pragma endscop
}
