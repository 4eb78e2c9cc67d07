static void p601253(int n, int m, int steps) {
float *B_memory = TAKE(float, 96 * 96);
float (*B)[96] = (void *)B_memory;
float *C_memory = TAKE(float, 96 * 96);
float *C = (void *)C_memory;
int C_pitch = steps == 3 ? 7 : 96;
#pragma scop
for (int i = 0; i < m; i++)
{
for (int j = 0; j < m; j++)
{
B[i + 5][0 + 4] += (float)0.03 * C[(i + 4) * C_pitch + 2 * i + 3] * B[i + 4][i + 4];
}
}
#pragma endscop
}
