static void p1352(int n, int m, int steps) {
float s = 1;
float r = 2;
float *x_memory = TAKE(float, 96);
float *restrict x = (void *)x_memory;
float *y_memory = TAKE(float, 96);
float *restrict y = (void *)y_memory;
#pragma scop
for (int i = 1; i < n; i++)
{
for (int j = 0; j < n; j++)
{
s = (x[(i < i ? i : i) + 3] + r) * (float)0.5;
}
if (i / 4 == i / 4 || i == m) s = (y[i + 4] + r) * (float)0.5;
}
#pragma endscop
KEEP(s);
}
