static void p361174(int any_n, int any_m, int steps) {
const int n = 5, m = 12;
double s = 1;
double r = 2;
double *A_memory = TAKE(double, 96 * 96);
double (*A)[96] = (void *)A_memory;
double *B_memory = TAKE(double, 96 * 96);
double (*B)[96] = (void *)(steps % 2 ? A_memory + 1 : B_memory);
double *C_memory = TAKE(double, 96 * 96);
double (*C)[96] = (void *)(steps % 2 ? B_memory + 40 : C_memory);
#pragma scop
for (int i = 0; i < n; i++)
{
int j = 0;
while (j < m) {
{
int k = 0;
if (k != 3) do {
for (int l = 0; l < 3; l++)
C[i + 4][j + 4] = (double)0.03 * (j + l > 0 && j + l <= m ? A[i + k - 1 + 4][j + l - 1 + 4] : 0) * B[k + 4][l + 4] + C[i + 4][j + 4];
k += 1;
} while (k != 3);
}
j++;
}
}
#pragma endscop
KEEP(s);
}
