// RUN: not %compile "%s" 2>&1 | FileCheck "%s"
void smear(int n, unsigned char *c) {
#pragma tilewright vectorize_body(c, x)
  for (int x = 1; x < n; x++) c[x] = (c[x] + c[x - 1]) / 2;
}

// CHECK: carried_in_body.c:3:{{.*}}error: the iterations of 'x' cannot run side by side
