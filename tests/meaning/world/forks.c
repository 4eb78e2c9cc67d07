// A child runs tiles and its own OpenMP after its parent has run tiles, and tiles after its
// parent's own OpenMP. _Fork runs no handlers.
// Build: gcc -O2 -fopenmp
// Build: clang-19 -O2 -fopenmp
// Tiled: turn
#define _GNU_SOURCE
#include <sys/wait.h>
#include <unistd.h>

#include "../data.h"

enum { N = 600 };
static float a[N][N], c[N][N];

APART void turn(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += a[i][j] + 1;
}

static int count_threads(void) {
  int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
  count++;
  return count;
}

static void in_child(pid_t (*split)(void), int uses_openmp) {
  int status = 0;
  if (split() == 0) {
    alarm(10);
    turn(N);
    _exit((int)c[N - 1][7] + (uses_openmp ? 10 * count_threads() : 0));
  }
  wait(&status);
  printf("%x\n", status);
}

int main(void) {
  turn(N), in_child(fork, 1);
  turn(N), in_child(_Fork, 0);
  count_threads(), in_child(fork, 0);
  turn(N), SHOW(c);
}
