/* A forward and a backward recurrence along each row, whose ends are set on their own. */
void line_sweeps(int m, int n, double in[m][n + 2], double out[m][n + 2], double gain[m][n + 2],
                 double carry[m][n + 2]) {
#pragma scop
  for (int i = 0; i < m; i++) {
    out[i][0] = 0.5;
    gain[i][0] = 0.25;
    carry[i][0] = out[i][0];
    for (int j = 1; j <= n; j++) {
      gain[i][j] = 1 / (4 + gain[i][j - 1]);
      carry[i][j] = (in[i][j] - carry[i][j - 1]) / (4 + gain[i][j - 1]);
    }
    out[i][n + 1] = 0.5;
    for (int j = n; j > 0; j--) out[i][j] = carry[i][j] - gain[i][j] * out[i][j + 1];
  }
#pragma endscop
}
