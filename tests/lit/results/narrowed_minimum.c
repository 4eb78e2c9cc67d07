// The value that is stored is computed in bytes, and the one that is compared in int.
// RUN: %tilewright verify "%s" --strict --cc "gcc -O1" | FileCheck "%s"
// CHECK: the same bits
// CHECK: sums in lanes
void least_complement(int n, const signed char *restrict a, signed char *restrict least) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < 32; x++)
      if (~a[y * n + x] <= least[y]) least[y] = ~a[y * n + x];
}
