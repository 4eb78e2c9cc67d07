static void p1375(int n, int m, int steps) {
unsigned *A_memory = TAKE(unsigned, 96 * 96);
unsigned (*A)[96] = (void *)A_memory;
unsigned short *B_memory = TAKE(unsigned short, 96 * 96);
unsigned short (*B)[96] = (void *)B_memory;
unsigned *C_memory = TAKE(unsigned, 96 * 96);
unsigned (*C)[96] = (void *)(steps % 2 ? A_memory + 1 : C_memory);
#pragma scop
for (size_t ii = 0; ii < n; ii += 4)
for (size_t i = ii; i < (ii + 4 < n ? ii + 4 : n); i++)
for (long j = 0; j < n; j++)
for (unsigned char k = i; k < (m) / 2; k++)
C[i + 4][j + 4] -= 3u * A[k + 5][i + 4] * B[j + 4][k + 3];
#pragma endscop
}
schedule p1375 {
  let h3 = tile(C.1, ii = 3, k = 2, j = spread(4))
  let (h4, h5) = split_reduction(C.1, k, parts = 3)
}
