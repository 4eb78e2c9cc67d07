// RUN: %explain "%s" | FileCheck "%s"

// As when NDEBUG has taken away the assertion on each sum.
// CHECK: because nothing reads what it computes
void check_rows(int h, int w, const float *p) {
  for (int y = 0; y < h; y++) {
    float sum = 0;
    for (int x = 0; x < w; x++) sum += p[y * w + x];
  }
}
