/* Four free indices and two summed ones, with both operands permuted. */
void permuted(int m, int n, int k, const double A[m][k][n][k], const double B[n][k][m][k],
              double C[m][n][m][n]) {
#pragma scop
  for (int a = 0; a < m; a++)
    for (int b = 0; b < n; b++)
      for (int c = 0; c < m; c++)
        for (int d = 0; d < n; d++)
          for (int e = 0; e < k; e++)
            for (int f = 0; f < k; f++)
              C[a][b][c][d] += A[a][e][b][f] * B[d][f][c][e];
#pragma endscop
}
