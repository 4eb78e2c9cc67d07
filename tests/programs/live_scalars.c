/* Scalars carry values into the region, out of it, and around the loop that holds it. */
#include "checks.h"

static float A[104][104], B[104][104], C[104][104];

static float rounds(int n) {
  float sum = 5, scale = 1;
  for (int round = 0; round < 3; round++) {
    const float previous = sum;
#pragma scop
    scale = scale / 2;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        sum = previous;
        for (int p = 0; p < n; p++)
          sum += scale * A[i][p] * B[p][j];
        C[i][j] = sum;
      }
#pragma endscop
    PRINT(C);
  }
  return scale;
}

int main(void) {
  FILL(float, A);
  FILL(float, B);
  for (int s = 0; s < SIZE_COUNT; s++) printf("%a\n", rounds(sizes[s]));
  return 0;
}
