// The root's operand is the same in all lanes, and another call may set errno too.
// RUN: %tilewright verify "%s" --cc "gcc -O1"  | FileCheck "%s"
// CHECK: the same bits
#include <math.h>
void written(int n, int m, float s, float a[n][m], float out[n][m]) {
#pragma tilewright vectorize(out, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i][j] = a[i][j] > 0 ? sqrtf(s * i) : expf(a[i][j]);
}
