/* A wave in three dimensions, as a velocity and a pressure that leapfrog. */
void wave(int steps, int n, float v[n][n][n], float p[n][n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          v[z][y][x] += 0.1f * (p[z - 1][y][x] + p[z + 1][y][x] + p[z][y - 1][x] + p[z][y + 1][x] +
                                p[z][y][x - 1] + p[z][y][x + 1] - 6 * p[z][y][x]);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          p[z][y][x] += v[z][y][x];
  }
#pragma endscop
}
