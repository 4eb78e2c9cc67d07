// Without -march, the sample of the data has no vector instructions.
// RUN: %tilewright verify "%s" --cc "gcc -O1"  | FileCheck "%s"
// CHECK: the same bits
void f(int n, float s, float a[n][n], float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (a[i][k] * s > 0.25f)
        for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
}
