static void p1(int n, int m, int steps) {
unsigned char (*A)[96] = TAKE(unsigned char, 96 * 96);
_Bool C[41][41] = {{0}};
#pragma scop
for (int i = 0; i < n; i++)
for (int j = 0; j < m; j++)
{
unsigned char t = 0;
for (int k = 0; k <= j; k++)
t += A[i][k];
C[i][j] = t > 99;
}
#pragma endscop
for (int i = 0; i < 41 * 41; i++) keep(0, C[i / 41][i % 41]);
}
