// RUN: %compile "%s" | FileCheck "%s"
// RUN: %compile "%s" --emit schedule | FileCheck "%s" --check-prefix=PLAN
#include <stdlib.h>

// CHECK-DAG: tw_add_saturated_u8x32(tw_load_u8x32(&a[
// PLAN-LABEL: schedule brighten
// PLAN: vectorize_body(c.1, y, x)
void brighten(int n, int m, const unsigned char *a, unsigned char *c) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) c[y * m + x] = a[y * m + x] + 40 > 255 ? 255 : a[y * m + x] + 40;
}

// CHECK-DAG: tw_split3_u8x16(&rgb[
// CHECK-DAG: tw_fitting_i16_u8x16((tw_i16x16)tw_multiply_high_u16x16(
// PLAN-LABEL: schedule grey
// PLAN: vectorize_body(sum.2, x)
void grey(int n, const unsigned char *rgb, unsigned char *c) {
  for (int x = 0; x < n; x++) {
    int sum = 0;
    for (int k = 0; k < 3; k++) sum += rgb[3 * x + k];
    c[x] = sum / 3;
  }
}

// CHECK-DAG: tw_distances_u8x32(tw_load_u8x32(&a[
// PLAN-LABEL: schedule distance
// PLAN: vectorize_body(sum_partial, y, x)
int distance(int n, int m, const unsigned char *a, const unsigned char *b) {
  int sum = 0;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) sum += abs(a[y * m + x] - b[y * m + x]);
  return sum;
}
