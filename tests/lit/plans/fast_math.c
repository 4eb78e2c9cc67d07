// RUN: %tilewright cc --explain --no-threads --target x86-64-v3 gcc -O3 -c "%s" -o "%t.o" 2>&1 | FileCheck "%s"
// RUN: %tilewright cc --explain --no-threads --target x86-64-v3 gcc -O3 -ffast-math -c "%s" -o "%t.o" 2>&1 | FileCheck "%s" --check-prefix=FAST
// RUN: %compile "%s" --reassociate --no-threads --emit schedule | FileCheck "%s" --check-prefix=ASKED
#include <math.h>

// Only -ffast-math lets the compiler run this sum in vectors.
// CHECK: row_sums: optimized
// FAST-DAG: row_sums: stays as written
// ASKED: vectorize(
void row_sums(int n, const float *a, float *sums) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += a[i * n + j];
    sums[i] = sum;
  }
}

// There gcc also calls a vector form of expf.
// FAST-DAG: bells: stays as written
void bells(int n, const float *a, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = expf(-(a[i] - a[j]) * (a[i] - a[j]));
}
