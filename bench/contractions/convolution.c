/* A 3x3 convolution of an image with k channels to n channels. */
void convolution(int m, int n, int k, const float image[m + 2][m + 2][k],
                 const float weights[3][3][k][n], float out[m][m][n]) {
#pragma scop
  for (int y = 0; y < m; y++)
    for (int x = 0; x < m; x++)
      for (int o = 0; o < n; o++)
        for (int r = 0; r < 3; r++)
          for (int s = 0; s < 3; s++)
            for (int c = 0; c < k; c++)
              out[y][x][o] += image[y + r][x + s][c] * weights[r][s][c][o];
#pragma endscop
}
