static void p3(int n, int m, int steps) {
float (*A)[96] = TAKE(float, 96 * 96);
long offset = -50;
#pragma scop
for (int i = 0; i < n; i++)
{
for (int j = 0; j < m; j++)
if (offset >= 0) A[i][j] = 1;
offset += m;
}
#pragma endscop
}
schedule p3 {
  tile(A, i = 4)
}
