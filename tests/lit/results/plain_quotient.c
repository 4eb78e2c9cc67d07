// Without -march, plain loops lack some of the target's instructions.
// RUN: %tilewright verify "%s" --cc "gcc -O1" --plan threads | FileCheck "%s"
// CHECK: the same bits
void f(int n, int m, _Complex float *a, _Complex float *b, _Complex float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i * m + j] = a[i * m + j] / b[i * m + j];
}
