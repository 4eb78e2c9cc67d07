// RUN: %tilewright explain --target x86-64-v3 --set n=1080,m=1920 "%s" | FileCheck "%s"
// RUN: %tilewright explain --target x86-64-v3 --set n=16,m=16 "%s" | FileCheck "%s" --check-prefix=TINY
// RUN: %tilewright explain --target x86-64-v3 --no-threads "%s" | FileCheck "%s" --check-prefix=ALONE
#include <math.h>
void soften(int n, int m, const float *a, float *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = tanhf(a[y * m + x]);
}

// CHECK: soften: optimized
// CHECK: vectors none
// CHECK: at least 2 threads are free
// CHECK: estimates for m = 1920, n = 1080
// CHECK-NEXT: 1 thread: {{.*}}*the source
// CHECK-NEXT: 2 threads: {{.*}}*threads

// TINY: 2 threads: {{.*}}*the source

// ALONE: soften: stays as written
