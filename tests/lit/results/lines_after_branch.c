// The branch that is skipped gets more lines, and the pointer goes to the tiles as a copy.
// RUN: %tilewright compile "%s" -o "%t.c"
// RUN: gcc -O1 -Wall -Wextra -Wcast-qual -Werror "%t.c" -o "%t" && "%t" | FileCheck "%s"
// RUN: clang-19 -O1 -Wall -Wextra -Werror "%t.c" -o "%t" && "%t" | FileCheck "%s"
// RUN: gcc -O1 -DWIDE "%t.c" -o "%t" && "%t" | FileCheck "%s"
// CHECK: 13 25
#include <stdio.h>
#ifdef WIDE
typedef double real;
#else
typedef float real;
#endif
static const int line = __LINE__;

real *square(int n, const real *restrict a, real *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
      *c++ = sum;
    }
  return c;
}

int main(void) { printf("%d %d\n", line, __LINE__); }
