/* The C library's functions that have vector instructions, at ties, signed zeros and infinities. */
#include <math.h>

#include "checks.h"

static double X[104][104], Y[8][104][104];
static float x[104][104], y[8][104][104];

#define ALL(to, from, f)                                            \
  to[0][i][j] = sqrt##f(fabs##f(from[i][j]));                       \
  to[1][i][j] = floor##f(from[i][j]);                               \
  to[2][i][j] = ceil##f(from[i][j]);                                \
  to[3][i][j] = trunc##f(from[i][j]);                               \
  to[4][i][j] = rint##f(from[i][j]);                                \
  to[5][i][j] = nearbyint##f(from[i][j]);                           \
  to[6][i][j] = copysign##f(from[i][j], from[i][j + 1]);            \
  to[7][i][j] = fma##f(from[i][j], from[i][j], fabs##f(from[i][j + 1]))

static void kernel(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      ALL(Y, X, );
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      ALL(y, x, f);
    }
#pragma endscop
}

int main(void) {
  const double values[] = {0.0, 0.1, 0.5, 1.5, 2.5, 3.7, 4e-320, 1e-40, 1e17, INFINITY};
  for (int s = 0; s < SIZE_COUNT; s++) {
    for (int i = 0; i < 104; i++)
      for (int j = 0; j < 104; j++)
        x[i][j] = (float)(X[i][j] = values[next_random() % 10] * (next_random() % 2 ? 1 : -1));
    kernel(sizes[s]);
    PRINT(Y);
    PRINT(y);
  }
  return 0;
}
