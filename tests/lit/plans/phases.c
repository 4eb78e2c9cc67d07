// RUN: %compile "%s" --compiler gcc | FileCheck "%s"

// CHECK-DAG: tw_join2_u16x16(&c[
void enlarge(int n, int m, const unsigned short *a, unsigned short *c) {
  for (int y = 0; y < 2 * n; y++)
    for (int x = 0; x < 2 * m; x++) c[y * 2 * m + x] = a[y / 2 * m + x / 2];
}

// CHECK-DAG: tw_as_pairs_i32x8(
void filter(int n, int m, const short *a, const short *taps, short *c) {
  for (int y = 0; y < n; y++)
    for (int t = 0; t < m; t++) {
      int sum = 0;
      for (int k = 0; k < 16; k++) sum += a[y * m + t + k] * taps[k];
      c[y * m + t] = sum >> 15;
    }
}
