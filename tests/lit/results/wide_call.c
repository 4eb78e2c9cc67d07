// A call on doubles under a test that varies by lane needs vectors of doubles.
// RUN: %tilewright verify "%s" --cc "gcc -O1"  | FileCheck "%s"
// CHECK: the same bits
#include <math.h>
void g(int n, int m, double s, float a[n][m], float out[n][m]) {
#pragma tilewright vectorize(out, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i][j] = a[i][j] > 0 ? (float)sqrt(s * i) : a[i][j];
}
