#include <stdio.h>

#include "twice.h"

void fill(int n, float *x);
void mirror(int n, const float *from, float *to);

int main(void) {
  static float x[300 * 300], y[300 * 300];
  fill(300, x);
  if (twice(300 * 300, x, y) != 0) return 1;
  mirror(300, y, x);
  printf("%g\n", x[301]);
}
