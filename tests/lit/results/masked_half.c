// gcc could merge taking half of a vector into the masked store at the end of a row.
// RUN: %tilewright verify "%s" --cc "gcc -O3 -march=native" | FileCheck "%s"
// CHECK: the same bits
void scaled_transpose(int n, const unsigned *restrict a, int *restrict out) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) out[y * n + x] = (long)((unsigned long)a[x * n + y] * 19595) >> 3;
}
