/* Over-relaxation in place, swept backwards. */
void relaxation(int steps, int n, float u[n][n], const float f[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++)
    for (int i = n - 2; i >= 1; i--)
      for (int j = n - 2; j >= 1; j--)
        u[i][j] = -0.5f * u[i][j] +
                  0.375f * (u[i + 1][j] + u[i][j + 1] + u[i - 1][j] + u[i][j - 1] - f[i][j]);
#pragma endscop
}
