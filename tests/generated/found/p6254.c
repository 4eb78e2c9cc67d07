static void p6254(int n, int m, int steps) {
double s = 1;
double *A_memory = TAKE(double, 96 * 96);
struct { double *data; long pitch; } A = {(void *)A_memory, steps == 3 ? 7 : 96};
double *B_memory = TAKE(double, 96 * 96);
struct { double *data; long pitch; } B = {(void *)(steps % 2 ? A_memory + 96 : B_memory), steps == 3 ? 7 : 96};
#pragma scop
for (size_t i = 0; i < n && i < 29; i++)
for (size_t j = 0; j < i + 1; j++)
{
s = 0;
for (unsigned k = 0; k < n; k++)
s = s < A.data[(i + 3) * A.pitch + k + 4] + B.data[(k + 4) * B.pitch + j + 4] ? s : A.data[(i + 3) * A.pitch + k + 4] + B.data[(k + 4) * B.pitch + j + 4];
}
#pragma endscop
KEEP(s);
}
