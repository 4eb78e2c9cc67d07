/* Loops that hand a total, or the best value so far, from one iteration to the next. */
#include <math.h>
#include <stdint.h>

#include "checks.h"

enum { N = 101 };
static uint8_t bytes[N][N], wrapped[N][N];
static int16_t shorts[N][N];
static int32_t whole[N][N], firsts[N], lasts[N];
static uint32_t table[N + 1][N + 1];
static uint64_t wide[N][N];
static float reals[N][N], least[N], most[N];
static double doubles[N][N];

static void prefix_sums(int n) {
#pragma tilewright expand(sum); vectorize_body(whole, x)
  for (int y = 0; y < n; y++) {
    int sum = y;
    for (int x = 0; x < n; x++) {
      sum += shorts[y][x];
      whole[y][x] = sum;
    }
  }
}

static uint64_t offsets(int n, uint64_t total) {
#pragma tilewright vectorize_body(wide, x)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      wide[y][x] = total;
      total += bytes[y][x] * 0x12345678u;
    }
  return total;
}

static void undo_differences(int n) {
#pragma tilewright vectorize_body(wrapped, x)
  for (int y = 0; y < n; y++)
    for (int x = 1; x < n; x++) wrapped[y][x] = (uint8_t)(wrapped[y][x - 1] - bytes[y][x]);
}

static void suffix_sums(int n) {
#pragma tilewright vectorize_body(shorts, x)
  for (int y = 0; y < n; y++)
    for (int x = n - 2; x >= 0; x--) shorts[y][x] = (int16_t)(shorts[y][x] + shorts[y][x + 1]);
}

static void summed_area(int n) {
#pragma scop
  for (int y = 1; y <= n; y++)
    for (int x = 1; x <= n; x++)
      table[y][x] = bytes[y - 1][x - 1] + table[y - 1][x] + table[y][x - 1] - table[y - 1][x - 1];
#pragma endscop
}

/* Ties, zeros of both signs and NaN tell which iteration won. */
static void extremes(int n) {
#pragma scop
  for (int y = 0; y < n; y++) {
    float low = reals[y][0], high = reals[y][0];
    int first = -1, last = -1;
    for (int x = 0; x < n; x++) {
      if (reals[y][x] < low) low = reals[y][x], first = x;
      if (reals[y][x] >= high) last = 2 * x, high = reals[y][x];
    }
    least[y] = low, most[y] = high, firsts[y] = first, lasts[y] = last;
  }
#pragma endscop
}

static int nearest(int n, double to) {
  double best = 3;
  int at = -1;
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const double distance = fabs(doubles[y][x] - to);
      if (best > distance) {
        best = distance;
        at = y * 1000 + x;
      }
    }
#pragma endscop
  return at;
}

static int brightest(int n) {
  uint8_t best = 0;
  int row = 0, column = 0;
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (bytes[y][x] >= best) best = bytes[y][x], row = y, column = x;
#pragma endscop
  return row * 1000 + column + best;
}

/* These need to know every iteration that found a new best. */
static int records(int n) {
  int best = 0, count = 0;
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (shorts[y][x] > best) best = shorts[y][x], count++;
  for (int y = 0; y < n; y++) {
    int low = 200;
    for (int x = 0; x < n; x++) {
      whole[y][x] = bytes[y][x] < low;
      if (whole[y][x]) low = bytes[y][x];
    }
    firsts[y] = low;
  }
#pragma endscop
  return count;
}

int main(void) {
  static const float values[] = {0.0f, -0.0f, 0.0f, -0.0f, NAN, 1, 2, INFINITY, -1};
  for (int s = 0; s < SIZE_COUNT; s++) {
    const int n = sizes[s];
    for (int at = 0; at < N * N; at++) {
      bytes[at / N][at % N] = (uint8_t)next_random();
      shorts[at / N][at % N] = (int16_t)next_random();
      reals[at / N][at % N] = values[next_random() % (unsigned)(4 + at / N % 6)];
      doubles[at / N][at % N] = next_random() % 500 / 8.0;
    }
    prefix_sums(n), undo_differences(n), suffix_sums(n), summed_area(n), extremes(n);
    printf("%llu\n", (unsigned long long)offsets(n, UINT64_MAX - 5));
    printf("%d %d %d\n", nearest(n, 7.3), nearest(n, -9), brightest(n));
    PRINT(whole), PRINT(wide), PRINT(wrapped), PRINT(shorts), PRINT(table);
    PRINT(least), PRINT(most), PRINT(firsts), PRINT(lasts);
    printf("%d\n", records(n));
    PRINT(whole), PRINT(firsts);
  }
  return 0;
}
