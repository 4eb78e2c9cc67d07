static void p363452(int n, int m, int steps) {
double s = 1;
double *A_memory = TAKE(double, 96 * 96);
struct { double *data; long pitch; } A = {(void *)A_memory, steps == 3 ? 7 : 96};
double *B_memory = TAKE(double, 96 * 96);
struct { double *data; long pitch; } B = {(void *)B_memory, steps == 3 ? 7 : 96};
double *C_memory = TAKE(double, 96 * 96);
struct { double *data; long pitch; } C = {(void *)C_memory, steps == 3 ? 7 : 96};
#pragma scop
for (size_t i = 0; i != n; i++)
for (unsigned char j = 0; j < m; j++)
{
s = 0;
for (short k = 0; k < 3; k++)
for (unsigned l = 0; l < 3; l++)
s -= (double)0.03 * (i + k >= 1 && i + k <= n && j + l >= 1 && j + l <= m ? A.data[(i + k - 1 + 4) * A.pitch + j + l - 1 + 4] : 0) * B.data[(k + 4) * B.pitch + l + 4];
C.data[(i + 4) * C.pitch + j + 4] = s;
}
#pragma endscop
KEEP(s);
}
