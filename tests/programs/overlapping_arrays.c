/* The result is one of the operands, or shares some rows or one element with one. */
#include "checks.h"

enum { SIDE = 104 };
static unsigned memory[3 * SIDE][SIDE];

static void product(int n, unsigned (*A)[SIDE], unsigned (*B)[SIDE], unsigned (*C)[SIDE]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        C[i][j] += A[i][p] * B[p][j];
#pragma endscop
}

static void flat_product(int n, int pitch, const unsigned *a, const unsigned *b, unsigned *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        c[i * pitch + j] = 3 * c[i * pitch + j] + a[i * n + p] * b[p * n + j];
#pragma endscop
}

int main(void) {
  unsigned *const flat = (unsigned *)memory;
  for (int s = 0; s < SIZE_COUNT; s++) {
    const int n = sizes[s];
    const int rows[] = {2 * SIDE, 0, 1, SIDE, SIDE - 1, SIDE + n - 1};
    for (int r = 0; r < 6; r++) {
      FILL(unsigned, memory);
      product(n, memory, memory + SIDE, memory + rows[r]);
      PRINT(memory);
    }
    const int pitches[] = {n, n + 2, n - 1, 0, -n};
    for (int p = 0; p < 5; p++) {
      FILL(unsigned, memory);
      flat_product(n, pitches[p], flat, flat, flat + 2 * SIDE * SIDE);
      if (n > 0) flat_product(n, n, flat, flat, flat + n * n - 1);
      PRINT(memory);
    }
  }
  return 0;
}
