// RUN: %compile "%s" --compiler gcc --emit schedule | FileCheck "%s"

// A batch of one cannot repay the packing.
// CHECK-LABEL: schedule dense
// CHECK: fallback({{.*}}m >=
void dense(int m, int n, int k, const unsigned char *a, const signed char *b, int *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++) c[i * n + j] += a[i * k + p] * b[j * k + p];
}

// In a sparse graph most rows are skipped, which blocks of pivots would compute.
// CHECK-NOT: snapshot
void paths(int n, int *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i * n + k] < 999 && d[i * n + k] + d[k * n + j] < d[i * n + j])
          d[i * n + j] = d[i * n + k] + d[k * n + j];
}
