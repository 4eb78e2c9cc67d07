/* The idioms of narrow integers, on every pair of bytes and on every value of 16 bits. */
#include <stdint.h>

#include "checks.h"

enum { N = 65536 };
static uint8_t a[N], b[N], bytes[8][N];
static uint16_t u[N], words[8][N];
static int16_t s[N], t[N];

static void on_bytes(int n, int limit) {
#pragma tilewright expand(sum); expand(gap); expand(signed_sum); vectorize_body(bytes, x)
  for (int x = 0; x < n; x++) {
    const int sum = a[x] + b[x], gap = a[x] - b[x];
    const int signed_sum = (int8_t)a[x] + (int8_t)b[x];
    bytes[0][x] = sum > 255 ? 255 : sum;
    bytes[1][x] = gap < 0 ? 0 : gap;
    bytes[2][x] = (sum + 1) / 2;
    bytes[3][x] = abs(gap) > limit ? 255 : 0;
    bytes[4][x] = signed_sum < -128 ? -128 : signed_sum > 127 ? 127 : signed_sum;
    bytes[5][x] = a[x] * b[x] / 255;
    bytes[6][x] = a[x] >= 'a' && a[x] <= 'z' ? a[x] - 32 : sum % 26;
    bytes[7][x] = 3 * gap < 0 ? 0 : 3 * gap > 255 ? 255 : 3 * gap;
  }
}

static void on_words(int n) {
#pragma tilewright expand(gap); vectorize_body(words, x)
  for (int x = 0; x < n; x++) {
    const int gap = s[x] - t[x];
    words[0][x] = gap > 32767 ? 32767 : gap < -32768 ? -32768 : gap;
    words[1][x] = s[x] * t[x] >> 16;
    words[2][x] = u[x] * 40503u >> 19;
    words[3][x] = u[x] / 7;
    words[4][x] = u[x] % 1000;
    words[5][x] = s[x] / 3;
    words[6][x] = abs(s[x]);
    words[7][x] = 2 * gap < 0 ? 0 : 2 * gap > 65535 ? 65535 : 2 * gap;
  }
}

static void sums_of_bytes(int n, long *all) {
#pragma tilewright vectorize_body(all, x)
  for (int x = 0; x < n; x++) *all += abs(a[x] - b[x]);
}

static void sums_of_words(int n, unsigned *all) {
#pragma tilewright vectorize_body(all, x)
  for (int x = 0; x < n; x++) *all += s[x] * t[x];
}

int main(void) {
  for (int at = 0; at < N; at++) {
    a[at] = (uint8_t)at, b[at] = (uint8_t)(at >> 8);
    u[at] = (uint16_t)at, s[at] = (int16_t)at, t[at] = (int16_t)(at % 5 ? at * 77 : -32768);
  }
  for (int size = 0; size <= SIZE_COUNT; size++) {
    const int n = size == SIZE_COUNT ? N : sizes[size];
    long distance = 0;
    unsigned product = 0;
    for (int limit = -300; limit <= 300; limit += 100) on_bytes(n, limit), PRINT(bytes);
    on_words(n), PRINT(words);
    sums_of_bytes(n, &distance), sums_of_words(n, &product);
    printf("%ld %u\n", distance, product);
  }
  return 0;
}
