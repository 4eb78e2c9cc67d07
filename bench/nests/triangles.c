/* The product of two upper triangular matrices. */
void triangles(int n, const float A[n][n], const float B[n][n], float C[n][n]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int k = i; k < n; k++)
      for (int j = k; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
#pragma endscop
}
