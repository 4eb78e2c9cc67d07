/* Variables that seem to move evenly, and do not for some arguments or for any. */
#include "checks.h"

static float A[104][104], C[104][104];
static int position;

#define EACH(start, body)             \
  for (int i = 0; i < n; i++) {       \
    start;                            \
    for (int j = 0; j < n; j++) {     \
      body;                           \
      C[i][j] += A[j][i] + (float)w;  \
    }                                 \
  }

static void truncated(int n, int d) { EACH(int w = 0, w += d / 2) }
static void remainder_of(int n, int d) { EACH(int w = 0, w += d % 4) }
static void narrowed(int n, int d) { EACH(int w = 0, w += (unsigned char)d) }
static void wrapped(int n, int d) { EACH(long w = 0, w += (unsigned)d - 2u) }
static void converted(int n, int d) { EACH(int w = 0, w += (unsigned)d) }
static void toggled(int n, int d) { EACH(_Bool w = d > 0, w -= 1) }

static void set_in_a_test(int n, int d) {
  EACH(int w = d, int step = 1; if ((step = j & 3)) w += step; else w += step)
}

static void carried_byte(int n, int d) {
  unsigned char w = (unsigned char)d;
  EACH((void)0, w++)
}

static void next(void) { position++; }

static void moved_by_a_helper(int n, int d) {
  for (int i = 0; i < n; i++) {
    position = d;
    for (int j = 0; j < n; j++) {
      next();
      C[i][j] += A[j][i] + (float)position;
    }
  }
}

int main(void) {
  void (*const kernels[])(int, int) = {truncated,     remainder_of, narrowed,
                                       wrapped,       converted,    toggled,
                                       set_in_a_test, carried_byte, moved_by_a_helper};
  FILL(float, A);
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int s = 0; s < SIZE_COUNT; s++)
      for (int d = -3; d <= 5; d += 4) {
        kernels[k](sizes[s], d);
        printf("%zu %d ", k, position);
        PRINT(C);
      }
  return 0;
}
