/* One step of shortest paths: a product over the (min, +) semiring. */
void min_plus(int m, int n, int k, const float A[m][k], const float B[k][n], float D[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++) {
        float length = A[i][p] + B[p][j];
        if (length < D[i][j])
          D[i][j] = length;
      }
#pragma endscop
}
