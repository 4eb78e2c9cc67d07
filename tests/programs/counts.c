/* Integer sums into bins that data picks. */
#include <stdint.h>

#include "checks.h"

static void histogram(int n, const uint8_t *a, uint32_t *bins) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) bins[a[y * n + x]]++;
#pragma endscop
}

static int weights[10];

static void weigh(int n, const uint8_t *a) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (a[y * n + x] < 100) weights[a[y * n + x] / 10] += x - y;
#pragma endscop
}

int main(void) {
  static uint32_t bins[256];
  for (int size = 0; size < SIZE_COUNT; size++) {
    const int n = sizes[size];
    uint8_t *a = malloc((size_t)(n * n));
    for (int at = 0; at < n * n; at++) a[at] = (uint8_t)next_random();
    histogram(n, a, bins);
    weigh(n, a);
    /* The bins count their own bytes. */
    histogram(n < 32 ? n : 0, (const uint8_t *)bins, bins);
    free(a);
    PRINT(bins), PRINT(weights);
  }
  return 0;
}
