/* The squared distance from each point to each centre. */
void distances(int m, int n, int k, const float points[m][k], const float centres[n][k],
               float D[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      D[i][j] = 0;
      for (int p = 0; p < k; p++) {
        float difference = points[i][p] - centres[j][p];
        D[i][j] += difference * difference;
      }
    }
#pragma endscop
}
