/* An integer product on flat arrays, in the loop order that compilers vectorize. */
void matmul(int m, int n, int k, const int *A, const int *B, int *C) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      for (int j = 0; j < n; j++)
        C[i * n + j] += A[i * k + p] * B[p * n + j];
#pragma endscop
}
