/* The region overwrites a factor or a bound of its own, through the result's pointer. */
#include "checks.h"

static unsigned A[4096], B[4096], gain;
static int depth;

static void scaled(int n, int k, unsigned *c) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int p = 0; p < k; p++)
      c[j] += gain * A[p] * B[p + j];
#pragma endscop
}

static void bounded(int n, int *c) {
#pragma scop
  for (int j = 0; j < n; j++)
    for (int p = 0; p < depth; p++)
      c[j] -= (int)(A[p] & B[p + j] & 1);
#pragma endscop
}

int main(void) {
  FILL(unsigned, A);
  FILL(unsigned, B);
  gain = 3;
  scaled(1, 4000, &gain);
  depth = 4000;
  bounded(1, &depth);
  static unsigned apart[1];
  printf("%d\n", depth);
  depth = 4000;
  scaled(1, 4000, apart);
  bounded(1, (int *)apart);
  printf("%u %d %u\n", gain, depth, apart[0]);
  return 0;
}
