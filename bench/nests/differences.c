/* The sum of squared differences between two images. */
void differences(int m, int n, const short a[m][n], const short b[m][n], long total[1]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      total[0] += (a[i][j] - b[i][j]) * (a[i][j] - b[i][j]);
#pragma endscop
}
