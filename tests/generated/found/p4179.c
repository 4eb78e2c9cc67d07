static void p4179_add(float *to, float term) { *to += term; }
static void p4179(int n, int m, int steps) {
float s = 1;
float *C_memory = TAKE(float, 96 * 96);
float *restrict C = (void *)C_memory;
int C_pitch = steps == 3 ? 7 : 96;
float *y_memory = TAKE(float, 96);
struct { float *data; long pitch; } y = {(void *)y_memory, steps == 3 ? 7 : 96};
#pragma scop
for (int i = 1 + 1; i < m; i++)
{
for (int j = 0; j < m; j++)
{
if (j / 4 == i / 4 || j == m) p4179_add(&y.data[j + 4], (float)0.03 * y.data[j + 4] * s);
{
s -= (float)0.03 * C[(j + 6) * C_pitch + i + 4] * C[(j + 4) * C_pitch + j + 4];
}
}
}
#pragma endscop
}
schedule p4179 {
  scalarize(s.1)
}
