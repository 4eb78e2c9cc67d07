/* A symmetric factorization without square roots, a column at a time. */
void ldl(int n, double L[n][n], double d[n]) {
#pragma scop
  for (int j = 0; j < n; j++) {
    d[j] = L[j][j];
    for (int k = 0; k < j; k++)
      d[j] -= L[j][k] * d[k] * L[j][k];
    for (int i = j + 1; i < n; i++) {
      double sum = L[i][j];
      for (int k = 0; k < j; k++)
        sum -= L[i][k] * d[k] * L[j][k];
      L[i][j] = sum / d[j];
    }
  }
#pragma endscop
}
