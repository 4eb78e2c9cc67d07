/* The file already uses the names that generated code would, for variables and for macros. */
#include "checks.h"

#define count 3
#define threads oops(
#define begin 7
#define lane }
#define TW_INLINE 1
#define inline ?
#define num_threads 2
#define parallel ?

static double tw_index[104][104], i0[104][104], arena[104][104];

static int tw_min(int a) { return a + count + begin; }

static void team(int j0, int i0_end, double tw_extent) {
#pragma scop
  for (int i = 0; i < j0; i++)
    for (int o = 0; o < i0_end; o++)
      for (int di = 0; di < j0; di++) {
        const int i0_end = di;
        arena[i][o] += tw_extent * tw_index[i][i0_end] * i0[di][o] + count;
      }
#pragma endscop
}

int main(void) {
  FILL(double, tw_index);
  FILL(double, i0);
  for (int s = 0; s < SIZE_COUNT; s++) {
    team(sizes[s], sizes[SIZE_COUNT - 1 - s / 2], tw_min(s));
    PRINT(arena);
  }
  return 0;
}
