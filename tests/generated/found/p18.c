static void p18(int n, int m, int steps) {
double *A_memory = TAKE(double, 96 * 96);
double (*restrict A)[96] = (void *)A_memory;
float *B_memory = TAKE(float, 96 * 96);
float (*restrict B)[96] = (void *)B_memory;
double *C_memory = TAKE(double, 96 * 96);
double (*restrict C)[96] = (void *)C_memory;
#pragma scop
for (int i = 0; i < n; i++)
for (int j = i + 1; j < n; j++)
{
for (int k = n - 1; k >= i; k--)
C[i + 4][j + 4] -= (double)0.03 * A[i + 4][k + 4] * B[j + 4][k + 4];
}
#pragma endscop
}
