// RUN: %compile "%s" 2>&1 >/dev/null | FileCheck "%s"

void f(int n, float a[n][n]) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[0][0] += a[i][j];
#pragma endscop
}

// CHECK: ordered_sum.c:6:33: note: the region 'f' stays as written: every iteration updates the same element, in an order that must be kept; allow another with --reassociate
