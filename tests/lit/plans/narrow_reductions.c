// RUN: %compile "%s" --plan tiles --emit schedule | FileCheck "%s"

// C computes these in `int`. They are reductions all the same, so their lanes run along a row.
// CHECK-LABEL: schedule brightest
// CHECK: vectorize_body({{.*}}x)
void brightest(int n, const unsigned char *a, unsigned char *rows) {
  for (int y = 0; y < n; y++) {
    unsigned char most = 0;
    for (int x = 0; x < n; x++) most = a[y * n + x] > most ? a[y * n + x] : most;
    rows[y] = most;
  }
}

// CHECK-LABEL: schedule checksum
// CHECK: vectorize_body({{.*}}x)
unsigned short checksum(int n, const unsigned short *a) {
  unsigned short sum = 0;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) sum += a[y * n + x];
  return sum;
}
