#include "beside.h"
#include <step.h>

void fill(int n, float *x) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[j * n + i] = (real)(STEP * i + j + OFFSET);
#pragma endscop
}
