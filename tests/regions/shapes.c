/* Contractions of other ranks. */

void matrix_vector(int m, int n, double A[m][n], double x[n], double y[m]) {
#pragma scop
  for (int i = 0; i < m; i++) {
    y[i] = 0;
    for (int j = 0; j < n; j++)
      y[i] += A[i][j] * x[j];
  }
#pragma endscop
}

void vector_matrix(int m, int n, float A[m][n], float x[m], float y[n]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      y[j] += x[i] * A[i][j];
#pragma endscop
}

void outer_product(int m, int n, float x[m], float y[n], float A[m][n]) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      A[i][j] += x[i] * y[j];
#pragma endscop
}

void batch_last(int c, int m, int n, int k, float A[m][k][c], float B[k][n][c], float C[m][n][c]) {
#pragma scop
  for (int b = 0; b < c; b++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int p = 0; p < k; p++)
          C[i][j][b] += A[i][p][b] * B[p][j][b];
#pragma endscop
}

void three_operands(int m, int n, int k, int l, double X[m][k][l], double B[k][n], double C[l][n],
                    double A[m][n]) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++)
        for (int q = 0; q < l; q++)
          A[i][j] += X[i][p][q] * B[p][j] * C[q][j];
#pragma endscop
}

void channels_first(int o, int c, int h, int w, float in[c][h + 2][w + 2], float f[o][c][3][3],
                    float bias[o], float out[o][h][w]) {
#pragma scop
  for (int a = 0; a < o; a++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float sum = bias[a];
        for (int b = 0; b < c; b++)
          for (int r = 0; r < 3; r++)
            for (int s = 0; s < 3; s++)
              sum += in[b][y + r][x + s] * f[a][b][r][s];
        out[a][y][x] = sum > 0 ? sum : 0;
      }
#pragma endscop
}

void filter(int n, int taps, float x[], float h[], float y[]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int t = 0; t < taps; t++)
      y[i] += x[i + t] * h[t];
#pragma endscop
}

static double G[67][45], H[45][3], K[67][3];

void constant_sizes(void) {
#pragma scop
  for (int i = 0; i < 67; i++)
    for (int j = 0; j < 3; j++)
      for (int p = 0; p < 45; p++)
        K[i][j] += G[i][p] * H[p][j];
#pragma endscop
}
