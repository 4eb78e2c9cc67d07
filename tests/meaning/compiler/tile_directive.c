// Only the simd part of OpenMP is on, which makes Clang read `omp tile` too.
// Build: gcc -O2 -fopenmp-simd
// Build: gcc -O2 -fopenmp -Wall -Werror -Wno-unknown-pragmas
// Tiled: turn
#include "../data.h"

#define BLOCK 32
enum { N = 400 };
static float a[N][N], c[N][N];

APART void turn(int n) {
#pragma omp tile sizes(BLOCK, BLOCK)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = a[i][j];
}

int main(void) {
  fill(a[0], N * N, 0, 1);
  turn(N);
  SHOW(c);
}
