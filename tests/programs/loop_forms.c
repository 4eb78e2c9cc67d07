/* The ways to write a counted loop, and the values that it leaves behind. */
#include <stdint.h>

#include "checks.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int A[104][104], B[104][104], C[104][104];
static int row;

static long downward(int n) {
  int i = -7, j = -8;
#pragma scop
  for (i = n - 1; i >= 0; i -= 1)
    for (j = n; j > 0; j = j - 1)
      C[i][j - 1] += A[j - 1][i];
#pragma endscop
  return i * 1000L + j;
}

static long strided(int n) {
  int i = -7, j = -8, p = -9;
#pragma scop
  for (i = 1; i <= n - 1; i += 2)
    for (j = 0; n > j; j++)
      for (p = i % 3; p < n; p += 3)
        C[i][j] += A[i][p] * B[p][j];
#pragma endscop
  return (i * 1000L + j) * 1000 + p;
}

static long compound(int n) {
  long last = 0;
#pragma scop
  for (int i = 0; i != n; ++i)
    for (int j = MAX(0, i - 40); j < n && j <= i + 50 && !(j >= 100); j++) {
      C[i][j] -= B[j][i];
      last = 3L * i + j;
    }
#pragma endscop
  return last;
}

static long by_hand(int n) {
#pragma scop
  for (int ii = 0; ii < n; ii += 16)
    for (int pp = 0; pp < n; pp += 8)
      for (int i = ii; i < MIN(ii + 16, n); i++)
        for (int p = pp; p < MIN(n, pp + 8); p++)
          for (int j = 0; j < n; j++)
            C[i][j] += A[i][p] * B[p][j];
#pragma endscop
  return 0;
}

static long mixed_widths(int n) {
  const uint8_t rows = (uint8_t)n;
  const size_t columns = (size_t)n;
#pragma scop
  for (uint8_t i = 0; i < rows; i++)
    for (size_t j = columns; j-- > 0;)
      for (short p = 0; p < (long long)n; p++)
        C[i][j] += A[i][p] * B[p][j];
#pragma endscop
  return 0;
}

static long truncating(int n) {
#pragma scop
  for (int i = -n / 2; i < n / 2; i++)
    for (int j = 0; j < n; j++)
      C[i + 51][j] += A[(i - j) / 3 + 52][j] + B[(i - 1) % 5 + 4][j >> 1] + i / 7 - j % 4;
#pragma endscop
  return 0;
}

static long while_loops(int n) {
  int i = 0, left = 0, count = 0;
#pragma scop
  while (i < n) {
    int j = 0;
    left = n;
    while (left--) {
      C[i][j] += B[j][i] + count++;
      ++j;
    }
    i += 1;
  }
#pragma endscop
  return (count * 1000L + i) * 1000 + left;
}

static long do_loops(int n) {
  if (n == 0) return 0;
  int i = 0;
#pragma scop
  do {
    int j = 0;
    do {
      C[i][j] ^= A[j][i];
      j++;
    } while (j < n);
    i++;
  } while (i < n);
#pragma endscop
  return i;
}

static long unrolled(int n) {
#pragma scop
  for (row = 0; row < n; row++) {
    int j = 0;
    for (; j + 1 < n; j += 2) {
      C[row][j] += A[j][row];
      C[row][j + 1] += A[j + 1][row];
    }
    for (; j < n; j++) C[row][j] += A[j][row];
  }
#pragma endscop
  return row;
}

static long branches(int n) {
  int found = -1;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i == j) continue;
      if (j % 2 == 0 || i < 3) {
        C[i][j] += 2;
      } else if (A[j][i] > 4) {
        C[i][j] += B[i][j];
        if (B[j][i] < 2) continue;
        C[i][j] *= 3;
      } else {
        C[i][j] -= 1;
      }
      if (j == 5) found = i;
    }
#pragma endscop
  return found;
}

static long largest(int n) {
  int best = -1, where = -1;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        C[i][j] += A[i][p] * B[p][j];
  for (int i = 0; i < n; i++)
    if (C[i][i] % 1000 > best) {
      best = C[i][i] % 1000;
      where = i;
    }
#pragma endscop
  return best * 1000L + where;
}

int main(void) {
  long (*const kernels[])(int) = {downward,    strided,  compound, by_hand,  mixed_widths, truncating,
                                  while_loops, do_loops, unrolled, branches, largest};
  FILL(int, A);
  FILL(int, B);
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int s = 0; s < SIZE_COUNT; s++) {
      FILL(int, C);
      printf("%zu %ld ", k, kernels[k](sizes[s]));
      PRINT(C);
    }
  return 0;
}
