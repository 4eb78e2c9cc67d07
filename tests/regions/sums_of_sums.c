/* Each group of eight products has a scale of its own. */
void grouped(int m, int n, int groups, const float *x, const float *w, const float *scales, float *y) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float total = 0;
      for (int g = 0; g < groups; g++) {
        float sum = 0;
        for (int p = 0; p < 8; p++) sum += x[(i * groups + g) * 8 + p] * w[(j * groups + g) * 8 + p];
        total += sum * scales[j * groups + g];
      }
      y[i * n + j] = total;
    }
}
