/* Diffusion with a star of radius two, in a pair of buffers that take turns. */
void wide_stencil(int steps, int n, float u[2][n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < n - 2; j++)
        u[(t + 1) % 2][i][j] =
            0.4f * u[t % 2][i][j] +
            0.1f * (u[t % 2][i - 1][j] + u[t % 2][i + 1][j] + u[t % 2][i][j - 1] + u[t % 2][i][j + 1]) +
            0.05f * (u[t % 2][i - 2][j] + u[t % 2][i + 2][j] + u[t % 2][i][j - 2] + u[t % 2][i][j + 2]);
#pragma endscop
}
