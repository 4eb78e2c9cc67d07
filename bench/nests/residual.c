/* The residual of a least-squares problem, and then its gradient. */
void residual(int m, int n, const float A[m][n], const float x[n], float r[m], float gradient[n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      r[i] -= A[i][j] * x[j];
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      gradient[j] += A[i][j] * r[i];
#pragma endscop
}
