/* Small arrays on the stack that hand values from one iteration of an outer loop to the next. */
#include <stdint.h>

#include "checks.h"

enum { N = 101, W = 64 };
static uint8_t bytes[N][4][N], smooth[N][4][W];
static uint32_t totals[N][4][N];
static int labels[N];

static void summed_areas(int n) {
#pragma scop
  for (int i = 0; i < n; i++) {
    uint32_t above[W];
    for (int y = 0; y < 4; y++) {
      uint32_t left = 0;
      for (int x = 0; x < W; x++) {
        left += bytes[i][y][x];
        above[x] = (y ? above[x] : 0) + left;
        totals[i][y][x] = above[x];
      }
    }
  }
#pragma endscop
}

static void running_means(int n) {
#pragma tilewright vectorize_body(smooth, x)
  for (int i = 0; i < n; i++) {
    uint8_t mean[W];
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < W; x++) {
        mean[x] = (uint8_t)(y == 0 ? bytes[i][y][x] : (mean[x] + bytes[i][y][x] + 1) / 2);
        smooth[i][y][x] = mean[x];
      }
  }
}

static void row_totals(int n) {
#pragma tilewright expand(sums); vectorize_body(totals, x)
  for (int i = 0; i < n; i++) {
    uint32_t sums[5] = {9, 0, 0, 0, 0};
    for (int y = 1; y < 5; y++)
      for (int x = 0; x < n; x++) {
        sums[y] += bytes[i][y - 1][x];
        totals[i][y - 1][x] = sums[y] + sums[y - 1];
      }
  }
}

static void scaled_rows(int n) {
#pragma scop
  for (int i = 0; i < n; i++) {
    const uint32_t gains[4] = {1, 2, 3, (uint32_t)i};
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < N; x++) totals[i][y][x] = gains[y] * bytes[i][y][x];
  }
#pragma endscop
}

static void brightest_columns(int n) {
#pragma scop
  for (int i = 0; i < n; i++) {
    int sums[32] = {0}, best = -1, at = 0;
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < 32; x++) sums[x] += bytes[i][y][x];
    for (int x = 0; x < 32; x++)
      if (sums[x] > best) best = sums[x], at = x;
    labels[i] = at;
  }
#pragma endscop
}

static void remove_black(int n) {
#pragma tilewright expand(black); vectorize_body(bytes, x)
  for (int y = 0; y < n; y++) {
    const int black = bytes[y][0][0];
    for (int x = 0; x < n; x++) bytes[y][0][x] = (uint8_t)(bytes[y][0][x] > black ? bytes[y][0][x] - black : 0);
  }
}

int main(void) {
  for (size_t at = 0; at < sizeof bytes; at++) ((uint8_t *)bytes)[at] = (uint8_t)next_random();
  for (int size = 0; size < SIZE_COUNT; size++) {
    summed_areas(sizes[size]), running_means(sizes[size]), brightest_columns(sizes[size]);
    PRINT(totals), PRINT(smooth), PRINT(labels);
    row_totals(sizes[size]);
    PRINT(totals);
    scaled_rows(sizes[size]), remove_black(sizes[size]);
    PRINT(totals), PRINT(bytes);
  }
  return 0;
}
