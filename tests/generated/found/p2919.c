static void p2919_add(unsigned *to, unsigned term) { *to += term; }
static void p2919(int n, int m, int steps) {
unsigned *A_memory = TAKE(unsigned, 96 * 96);
unsigned (*restrict A)[96] = (void *)A_memory;
#pragma scop
for (int k = n; k-- > 0;)
for (size_t i = 0; n > i; i = i + 3)
for (long j = 0; n > j; j = j + 3)
p2919_add(&A[i + 4][j + 4], 3u * A[i + 4][k + 4] * A[k + 4][j + 3]);
#pragma endscop
}
