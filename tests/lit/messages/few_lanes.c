// RUN: not %compile "%s" 2>&1 | FileCheck "%s"
// CHECK: error: {{.*}}needs at least 8 lanes
void f(int n, const unsigned char *a, int *s) {
#pragma tilewright vectorize_body(s, x, lanes = 4)
  for (int x = 0; x < n; x++) s[0] += a[x];
}
