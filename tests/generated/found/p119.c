static void p119(int n, int m, int steps) {
float r = 2;
float (*B)[96] = TAKE(float, 96 * 96);
float (*C)[96] = TAKE(float, 96 * 96);
#pragma scop
for (int i = n - 1; i >= 0; i--)
for (int k = 0; k < n; k++)
{
r = C[i + 4][k + 5];
for (int j = i + 1; j < m; j++)
C[i + 2][j + 4] += r + B[k + 4][j + 4];
}
#pragma endscop
}
schedule p119 {
  vectorize(C, j, lanes = 2)
}
