/* Repeated smoothing of a long signal, with a copy back after each pass. */
void smoothing(int steps, int n, double x[n], double next[n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      next[i] = (x[i - 2] + 4 * x[i - 1] + 6 * x[i] + 4 * x[i + 1] + x[i + 2]) * 0.0625;
    for (int i = 2; i < n - 2; i++)
      x[i] = next[i];
  }
#pragma endscop
}
