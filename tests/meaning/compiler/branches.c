// Branches that only one build takes, with variables that only they declare.
// Build: gcc -O2 -fopenmp -DFAST -Dbegin=start -Dfrom=source
// Compile:
// Tiled: second third
#include "../data.h"

enum { N = 400 };
static float a[N][N], c[N][N];

#ifdef FAST
APART void first(int n) { c[1][2] = (float)n; }
#else
APART void first(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = a[j][i];
}
#endif

APART void second(int n) {
#ifndef FAST
  const float slow = a[0][0];
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
#ifdef FAST
      a[i][j] += c[j][i];
#else
      a[i][j] += c[j][i] * slow;
#endif
    }
}

APART void third(int n) {
#include "third.inc"
}

int main(void) {
  fill(a[0], N * N, 0, 1);
  first(N), second(N), third(N);
  SHOW(a), SHOW(c);
}
