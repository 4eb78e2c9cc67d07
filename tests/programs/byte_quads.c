/* Products of unsigned and signed bytes, with weights on both sides of what x86 adds in 16 bits. */
#include <stdint.h>

#include "checks.h"

enum { N = 101 };
static uint8_t pixels[N][N];
static int8_t weights[N][N];
static int32_t sums[N][N], others[N][N];

static void product(int n, int depth) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int32_t sum = 0;
      for (int k = 0; k < depth; k++) sum += pixels[i][k] * weights[k][j];
      sums[i][j] = sum;
    }
#pragma endscop
}

static void transposed(int n, int depth) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < depth; k++) others[i][j] += weights[i][k] * pixels[j][k];
#pragma endscop
}

int main(void) {
  static const int8_t extremes[] = {64, -64, 65, -65, 127, -128};
  for (int s = 0; s < SIZE_COUNT; s++) {
    for (int kind = 0; kind < 24; kind++) {
      const int n = sizes[s], depth = n - kind / 6;
      for (int at = 0; at < N * N; at++) {
        pixels[at / N][at % N] = next_random() % 4 ? 255 : (uint8_t)next_random();
        weights[at / N][at % N] = (int8_t)((int)(next_random() % 129) - 64);
      }
      /* A patch, so that two of them meet in a pair along either loop. */
      const int corner = depth < 3 ? 0 : kind % 2 ? depth - 3 : (int)(next_random() % (unsigned)(depth - 2));
      for (int at = 0; at < 9; at++) weights[corner + at / 3][corner + at % 3] = extremes[kind % 6];
      product(n, depth), transposed(n, depth);
      PRINT(sums), PRINT(others);
    }
  }
  return 0;
}
