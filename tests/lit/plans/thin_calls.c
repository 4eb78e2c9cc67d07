// RUN: %explain "%s" --compiler gcc --set m=3,n=9,k=5000 | FileCheck "%s"

// Packing a few long rows costs more than their products save.
// CHECK: (m * n) >=
// CHECK: 1 thread: {{.*}}*the source
void signs(int m, int n, int k, const float *a, const float *b, int *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < k; p++) c[i * n + j] += (a[i * k + p] > 0 ? 1 : -1) * (b[j * k + p] > 0 ? 1 : -1);
}
