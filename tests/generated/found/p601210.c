static void p601210(int any_n, int any_m, int steps) {
const int n = 17, m = 5;
float *A_memory = TAKE(float, 96 * 96);
float (*A)[96] = (void *)A_memory;
float *B_memory = TAKE(float, 96 * 96);
float (*restrict B)[96] = (void *)B_memory;
float *C_memory = TAKE(float, 96 * 96);
float (*restrict C)[96] = (void *)C_memory;
#pragma scop
for (int i = 0; i != n; i++)
for (int j = m - 1; j >= 0; j--)
for (int k = 0; k < 3; k++)
for (int l = 0; l < 3; l++)
{
if (!(i + k >= 1 && i + k <= n && j + l >= 1 && j + l <= m)) continue;
C[i + 4][j + 4] = (float)0.03 * A[i + k - 1 + 4][j + l - 1 + 4] * B[k + 4][l + 5] + C[i + 4][j + 4];
}
#pragma endscop
}
