static void p1422(int n, int m, int steps) {
unsigned short *B_memory = TAKE(unsigned short, 96 * 96);
unsigned short (*restrict B)[96] = (void *)B_memory;
short *C_memory = TAKE(short, 96 * 96);
short (*restrict C)[96] = (void *)C_memory;
unsigned *x_memory = TAKE(unsigned, 96);
unsigned *x = (void *)x_memory;
unsigned *y_memory = TAKE(unsigned, 96);
unsigned *restrict y = (void *)y_memory;
#pragma scop
for (int i = 1; i < n; i++)
{
for (int j = 0; j < n; j++)
{
for (int k = 0; k < j; k++)
{
if (k / 4 == i / 4 || k == m) B[0 + 4][41 - k + 4] = C[k + 4][k + 4] + C[k + 2][j + 4] + 1;
}
}
for (int j = 1; j < m; j++)
{
for (int k = 0; k < n; k++)
{
C[i + 5][j + 4] = (x[k + 4] + y[k + 2]) / 3 + 7;
}
}
}
#pragma endscop
}
