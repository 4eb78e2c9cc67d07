// RUN: %compile "%s" 2>&1 >/dev/null | FileCheck "%s"

float g(float);
void f(int n, float a[n][n]) {
#pragma scop
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = g(a[i][j]);
#pragma endscop
}

// CHECK: unknown_call.c:7:43: warning: the region 'f' stays as written: the call of 'g' has unknown effects; move it to a loop of its own, or define it in this file
