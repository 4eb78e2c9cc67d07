// Names and pragmas of the user's that generated helpers must not meet.
// Build: gcc -O2 -fopenmp -Wall -Wextra -Wconversion -Wshadow -Wvla -Walloca -Wstack-usage=65536 -Wcast-qual -Wfloat-equal -Wundef -Werror -Wno-unknown-pragmas
// Build: clang-19 -O2 -fopenmp -Wall -Wextra -Wconversion -Wshadow -Wcast-qual -Werror -Wno-unknown-pragmas
// Tiled: relax product
#include "../data.h"

#pragma GCC poison malloc free lanes omp_get_thread_num
#pragma GCC visibility push(hidden)
#ifndef __clang__
#pragma GCC target("arch=nehalem")
#pragma GCC optimize("unroll-loops")
#endif
#undef linux
#define TIMES 2

enum { N = 300 };
static float a[N][N], c[N][N];
static int linux, yields;
static int sched_yield(int more) { return yields += more; }

__attribute__((noinline)) static void relax(size_t n) {
  for (int t = 0; t < 40; t++)
    for (size_t i = 1; i < n - 1; i++)
      for (size_t j = 1; j < n - 1; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i + 1][j] + a[i][j + 1]) / 4;
}

APART static void product(int n) {
#pragma unroll TIMES
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = linux; k < n; k++) c[i][j] += a[i][k] * a[k][j];
}

int main(void) {
  for (int at = 0; at < N * N; at++) a[at / N][at % N] = (float)(at % 17);
  relax(N), product(N);
  printf("%a %a %d\n", (double)a[99][7], (double)c[N - 1][3], sched_yield(1));
}
#pragma GCC visibility pop
