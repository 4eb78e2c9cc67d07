// Without -march, plain loops lack the instructions that convert halves.
// RUN: %tilewright verify "%s" --cc "gcc -O1" --plan threads | FileCheck "%s"
// CHECK: the same bits
void f(int n, int m, _Float16 a[n][m], float c[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i][j] = a[i][j] + 1.0f;
}
