static void p305657(int n, int m, int steps) {
double *A_memory = TAKE(double, 96 * 96);
double **A = rows((void *)A_memory, sizeof(double), steps == 3);
#pragma scop
for (int k = 0; k < n; k++)
{
for (int i = k + 1; i < n; i++)
A[i + 4][k + 4] = (A[i + 4][k + 4] + A[k + 4][k + 4]) * (double)0.5;
for (int i = k + 1; i < n; i++)
for (int j = k + 1; j < m; j++)
A[i + 4][j + 4] = (double)0.03 * A[i + 4][k + 4] * A[k + 4][j + 4] + A[i + 4][j + 4];
}
#pragma endscop
}
