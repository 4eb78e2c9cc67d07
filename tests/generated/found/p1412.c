static void p1412(int n, int m, int steps) {
int *A_memory = TAKE_WHOLE(int, 96 * 96);
int (*restrict A)[96] = (void *)A_memory;
int *C_memory = TAKE_WHOLE(int, 96 * 96);
int (*restrict C)[96] = (void *)C_memory;
#pragma scop
for (unsigned i = 0; i < n; i++)
{
for (size_t j = i; j < m; j++)
{
C[i + 4][i + 3] -= (int)A[i + 4][j + 4] % 5 * ((int)C[41 - j + 4][i + 4] % 7);
}
for (unsigned j = 0; j < (m) / 2; j++)
{
for (short k = 1; k < n; k++)
{
C[41 - k + 6][k + 4] -= (int)A[0 + 2][j + 3] % 5 * ((int)C[k + i + 2][k + 4] % 7);
}
}
}
#pragma endscop
}
