/* Ways to address matrices, and temporaries. */

void pitched(unsigned m, unsigned n, unsigned k, const float *a, unsigned lda, const float *b,
             unsigned ldb, float *c, unsigned ldc) {
#pragma scop
  for (unsigned j = 0; j < n; j++)
    for (unsigned i = 0; i < m; i++)
      for (unsigned p = 0; p < k; p++)
        c[i + j * ldc] += a[i + p * lda] * b[p + j * ldb];
#pragma endscop
}

void flat_batches(int count, int m, int n, int k, const float *a, const float *b, float *c) {
#pragma scop
  for (int t = 0; t < count; t++)
    for (int i = 0; i < m; i++) {
      const float *row = a + (t * m + i) * k;
      for (int j = 0; j < n; j++) {
        const int at = t * m * n + i * n + j;
        c[at] = 0;
        for (int p = 0; p < k; p++)
          c[at] += row[p] * *(b + (t * k + p) * n + j);
      }
    }
#pragma endscop
}

void flattened_image(int c, int h, int w, const double *in, const double *weights, double *out) {
#pragma scop
  for (int o = 0; o < c; o++)
    for (int p = 0; p < h * w; p++)
      for (int i = 0; i < c; i++)
        out[o * h * w + p] += weights[o * c + i] * in[i * h * w + p];
#pragma endscop
}

void scratch_row(int r, int q, int n, double A[r][q][n], double W[n][n], double row[n]) {
#pragma scop
  for (int a = 0; a < r; a++)
    for (int b = 0; b < q; b++) {
      for (int j = 0; j < n; j++) {
        row[j] = 0;
        for (int s = 0; s < n; s++)
          row[j] += A[a][b][s] * W[s][j];
      }
      for (int j = 0; j < n; j++)
        A[a][b][j] = row[j];
    }
#pragma endscop
}

void local_row(int m, int n, float A[m][n], float W[n][n]) {
#pragma scop
  for (int i = 0; i < m; i++) {
    float row[n];
    for (int j = 0; j < n; j++)
      row[j] = 0;
    for (int s = 0; s < n; s++) {
      const float factor = 2 * A[i][s];
      for (int j = 0; j < n; j++)
        row[j] += factor * W[s][j];
    }
    for (int j = 0; j < n; j++)
      A[i][j] = row[j];
  }
#pragma endscop
}

double last_sum(int m, int n, int k, double A[m][k], double B[k][n], double C[m][n]) {
  double sum = -1;
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      sum = 0;
      for (int p = 0; p < k; p++)
        sum += A[i][p] * B[p][j];
      C[i][j] = sum;
    }
#pragma endscop
  return sum;
}

void powers(int steps, int n, float A[n][n], float X[n][n], float Y[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        Y[i][j] = 0;
        for (int p = 0; p < n; p++)
          Y[i][j] += A[i][p] * X[p][j];
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        X[i][j] = Y[i][j] / n;
  }
#pragma endscop
}
