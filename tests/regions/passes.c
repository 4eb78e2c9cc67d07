/* Nests that pass over a whole matrix in each step of their outer loop. */

void project_columns(int m, int n, double a[m][n], double q[m][n], double r[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++) {
    for (int i = 0; i < m; i++) q[i][k] = a[i][k] * 0.125;
    for (int j = k + 1; j < n; j++) {
      r[k][j] = 0;
      for (int i = 0; i < m; i++) r[k][j] += q[i][k] * a[i][j];
      for (int i = 0; i < m; i++) a[i][j] -= q[i][k] * r[k][j] / 1024;
    }
  }
#pragma endscop
}

/* Unlike shortest paths, each step changes the pivot's own row and column. */
void mix_through_pivots(int n, unsigned d[n][n]) {
#pragma scop
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] += d[i][k] ^ d[k][j];
#pragma endscop
}

void sweep_in_place(int steps, int m, int n, float u[m][n], const float f[m][n]) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = (u[i - 1][j + 1] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j - 1] - f[i][j]) / 5;
#pragma endscop
}

/* Only the last step's gains and carries outlive it. */
void repeated_solves(int steps, int m, int n, double u[m][n + 2], double gain[m][n + 2],
                     double carry[m][n + 2]) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < m; i++) {
      gain[i][0] = 0.25;
      carry[i][0] = u[i][0];
      for (int j = 1; j <= n; j++) {
        gain[i][j] = 1 / (4 + gain[i][j - 1]);
        carry[i][j] = (u[i][j] - carry[i][j - 1]) * gain[i][j];
      }
      for (int j = n; j > 0; j--) u[i][j] = carry[i][j] - gain[i][j] * u[i][j + 1];
    }
#pragma endscop
}
