// RUN: %compile "%s" --emit schedule | FileCheck "%s"
// RUN: %compile "%s" --emit schedule --no-threads | FileCheck "%s" --check-prefix=ALONE
void product(int m, int n, int k, const double *a, const double *b, double *c) {
  for (int i = 0; i < m; i++)
    for (int p = 0; p < k; p++)
      if (a[i * k + p] != 0)
        for (int j = 0; j < n; j++) c[i * n + j] += a[i * k + p] * b[p * n + j];
}

// Dense data gets a register kernel, and sparse data keeps its skip.
// CHECK: speculate(c.1)
// CHECK: unroll(c.1, i)
// CHECK: fallback({{.*}}density >=
// CHECK: schedule product {
// CHECK-NOT: vectorize
// CHECK: parallel(
// CHECK-NOT: vectorize

// ALONE-NOT: parallel
// ALONE: unroll(c.1, i)
// ALONE-NOT: parallel
