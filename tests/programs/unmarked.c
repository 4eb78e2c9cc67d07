/* No region is marked. Nests stand beside and inside loops that must stay as they are. */
#include "checks.h"

#define TILE 8
#define ALL(i) for (int i = 0; i < n; i++)

static int A[104][104], B[104][104], C[104][104];
static volatile int progress;

static void beside_calls(int n) {
  for (int round = 0; round < 3; round++) {
    printf("%d ", C[1][1]);
    ALL(i) ALL(j) ALL(p) C[i][j] += A[i][p] * B[p][j]; // The product.
    progress++;
    if (C[0][0] < 0) break;
    if (round == 1)
      ALL(i) ALL(j) { C[i][j] -= A[j][i]; }
    else
      C[2][2]++;
  }
}

static void after_labels(int n) {
  int rounds = 0;
again:
  ALL(i) ALL(j) C[i][j] += B[j][i];
  if (++rounds < 2) goto again;
  switch (n % 2) {
    case 1: ALL(i) ALL(j) C[j][i] ^= A[i][j]; break;
    default: break;
  }
}

static void between_nests(int n) {
  int factor = 3;
  ALL(i) ALL(j) C[i][j] += factor * A[j][i];
  factor = 5;
  ALL(i) ALL(j) C[i][j] += factor * B[j][i];
  printf("%d ", C[1][0]);
  ALL(i) ALL(j) C[i][j] ^= A[j][i];
  const int corner = C[0][0];
  ALL(i) ALL(j) C[i][j] -= corner & B[j][i];
}

static void with_openmp(int n) {
  int i, j, p;
#ifdef _OPENMP
#pragma omp parallel for private(j, p) schedule(static)
#endif
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      int sum = 0;
#pragma omp simd reduction(+ : sum)
      for (p = 0; p < n; p++) sum += A[i][p] * B[j][p];
      C[i][j] = sum;
    }
#pragma omp parallel
  {
#pragma omp for collapse(2)
    ALL(row) ALL(column) C[row][column] += A[column][row];
  }
}

static void tiled_on_request(int n) {
  for (int round = 0; round < 2; round++) {
    C[0][0] += round;
#pragma omp tile sizes(TILE, 2 * TILE)
    for (int i = 0; i < n; i++)
      for (int j = n - 1; j >= 0; j--) C[i][j] = 3 * C[i][j] + B[j][i];
  }
}

static void scheduled(int n) {
#pragma tilewright let t = tile(C.1, i = 16, j = 32); parallel(t)
#pragma tilewright vectorize(C.1, j)
  ALL(i) ALL(j) C[i][j] += A[i][j];
#pragma tilewright off
  ALL(i) ALL(j) C[i][j] -= A[j][i];
}

static void with_conditionals(int n) {
  ALL(i) ALL(j) {
#if defined(DOUBLED)
    C[i][j] += 2 * A[j][i];
#elif !defined(SKIPPED)
    C[i][j] += A[j][i];
#endif
  }
}

int main(void) {
  void (*const kernels[])(int) = {beside_calls, after_labels, between_nests, with_openmp, tiled_on_request, scheduled, with_conditionals};
  FILL(int, A);
  FILL(int, B);
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int s = 0; s < SIZE_COUNT; s++) {
      kernels[k](sizes[s]);
      PRINT(C);
    }
  return 0;
}
