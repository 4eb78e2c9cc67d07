#include <stdio.h>

#include "twice.h"

void fill(int n, float *x);

int main(void) {
  static float x[300 * 300], y[300 * 300];
  fill(300, x);
  if (twice(300 * 300, x, y) != 0) return 1;
  printf("%g\n", y[301]);
}
