/* Integers that mean something else in a vector lane or in an index. */
#include <stdint.h>

#include "checks.h"

static _Bool P[101][101], Q[101][101];
static unsigned char small[101][101], counts[101][101];
static int whole[101][101], quotients[101][101];
static uint64_t hashes[101][101];

static void boolean_product(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int p = 0; p < n; p++)
      for (int j = 0; j < n; j++) counts[i][j] += P[i][p] & Q[p][j];
#pragma endscop
}

static unsigned char larger(unsigned char a, unsigned char b) {
  if (a > b) return a;
  return b;
}

static void narrow_choice(int n) {
#pragma tilewright vectorize(counts, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) counts[i][j] += small[i][j] - larger(small[i][0], small[i][1]);
}

/* A lane past the end holds zero, which becomes the least int. */
static void least_over_minus_one(int n, int divisor) {
#pragma tilewright vectorize(quotients, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      quotients[i][j] = (int)(whole[i][j] ^ 0x80000000u) / divisor -
                        (int)(whole[i][j] ^ 0x80000000u) % divisor;
    }
}

static void hash_steps(int n, uint64_t step) {
#pragma tilewright tile(hashes, i = 8)
  for (int i = 0; i < n; i++) {
    uint64_t hash = (uint64_t)i;
    int64_t sign = i, near_the_end = INT64_MAX - 20;
    for (int j = 0; j < n; j++) {
      hashes[i][j] += hash + (sign < 0) + 2 * (near_the_end < 0);
      hash += 0x9E3779B97F4A7C15u;
      sign += (uint64_t)0x1E3779B97F4A7C15;
      near_the_end += step;
    }
  }
}

int main(void) {
  FILL(unsigned char, small);
  for (int at = 0; at < 101 * 101; at++) {
    P[at / 101][at % 101] = next_random() % 2;
    Q[at / 101][at % 101] = next_random() % 3;
    whole[at / 101][at % 101] = 9 + (int)(next_random() % 999);
  }
  for (int s = 0; s < SIZE_COUNT; s++) {
    const int n = sizes[s];
    boolean_product(n);
    narrow_choice(n);
    PRINT(counts);
    for (int divisor = -7; divisor < 7; divisor += 6) {
      least_over_minus_one(n, divisor);
      PRINT(quotients);
    }
    hash_steps(n, 1);
    PRINT(hashes);
  }
  return 0;
}
