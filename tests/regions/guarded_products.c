/* Products that skip work under a test of their inputs. */
void skips_rows(int m, int n, int k, double a[m][k], double b[k][n], double c[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      if (a[i][p] > 0)
        for (int j = 0; j < n; j++) c[i][j] += a[i][p] * b[p][j];
#pragma endscop
}

void skips_columns(int m, int n, int k, float alpha, float a[k][m], float b[n][k], float c[n][m]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int p = 0; p < k; p++)
      if (b[j][p] != 0) {
        float scaled = alpha * b[j][p];
        for (int i = 0; i < m; i++) c[j][i] += scaled * a[p][i];
      }
#pragma endscop
}
