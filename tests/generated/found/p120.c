static void p120(int n, int m, int steps) {
float (*C)[96] = TAKE(float, 96 * 96);
#pragma scop
for (int i = 1; i < n; i++)
for (int j = 1; j < m; j++)
C[i][j] = C[i - 1][j] - C[i][j - 1];
#pragma endscop
}
schedule p120 {
  let rows = tile(C, i = 3, j = 8)
  align(C, i, j)
  wavefront(rows)
}
