// gcc's pragma defines __AVX2__ when it compiles, but not when it only preprocesses.
// Build: gcc -O2 -fopenmp
#include "../data.h"

#pragma GCC target("avx2")
#ifdef __AVX2__
#define WIDTH 8
#else
#define WIDTH 4
#endif

enum { N = 400 };
static float a[N][N], c[N][N];

APART void scale(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = a[i][j] + WIDTH;
}

int main(void) {
  scale(N);
  printf("%g\n", c[1][2]);
}
