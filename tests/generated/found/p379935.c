static void p379935(int n, int m, int steps) {
long r = 2;
long *A_memory = TAKE_WHOLE(long, 96 * 96);
long (*restrict A)[96] = (void *)A_memory;
long *B_memory = TAKE_WHOLE(long, 96 * 96);
long *B = (void *)B_memory;
int B_pitch = steps == 3 ? 7 : 96;
long *C_memory = TAKE_WHOLE(long, 96 * 96);
long **C = rows((void *)C_memory, sizeof(long), steps == 3);
#pragma scop
for (int i = 0; i < n; i++)
for (int k = i; k < m && k < 29; k++)
{
r = A[i + 4][k + 4];
for (int j = 0; j < m; j++)
C[i + 4][j + 4] = C[i + 4][j + 4] < (int)r % 90 + (int)B[(j + 4) * B_pitch + k + 4] % 70 ? C[i + 4][j + 4] : (int)r % 90 + (int)B[(j + 4) * B_pitch + k + 4] % 70;
}
#pragma endscop
KEEP(r);
}
