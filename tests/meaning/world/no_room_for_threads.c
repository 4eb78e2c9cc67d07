// Where the system starts no thread, the tiles run on the caller's.
// Build: gcc -O2 -fopenmp
// Tiled: turn
#include <sys/resource.h>

#include "../data.h"

enum { N = 600 };
static float a[N][N], c[N][N];

APART void turn(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] += a[i][j] + 1;
}

int main(void) {
  unsigned long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  if (!status || fscanf(status, "%lu", &pages) != 1) return 1;
  /* Less than a thread's stack is left. */
  const struct rlimit limit = {pages * 4096 + (1 << 20), RLIM_INFINITY};
  if (setrlimit(RLIMIT_AS, &limit) != 0) return 1;
  turn(N), SHOW(c);
}
