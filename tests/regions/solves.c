/* A solve that runs back along the rows of its result, with a scalar between its two steps. */
void backwards(int rows, int n, const double *a, double *b) {
#pragma scop
  for (int i = 0; i < rows; i++)
    for (int j = n - 1; j >= 0; j--) {
      b[i * n + j] /= a[j * n + j];
      const double known = b[i * n + j];
      for (int k = 0; k < j; k++) b[i * n + k] -= a[j * n + k] * known;
    }
#pragma endscop
}
