// RUN: %tilewright explain --target x86-64-v4 --no-threads "%s" | FileCheck "%s"

// Nothing ties a statement that is alone.
// CHECK: paint_nearest: stays as written
// CHECK-NEXT: because {{ *}}tiles would run it just as the C compiler does
void paint_nearest(int n, const float *depth, const float *shade, float *image) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (depth[y * n + x] > 0) image[y * n + x] = shade[y] * depth[y * n + x];
}

// Masked stores are cheap here, but the compiler has no masked load of one element for all lanes.
// CHECK: paint: optimized
void paint(int n, const float *shade, float *image) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      if (((3 * x - y) | (2 * y - x)) >= 0) image[y * n + x] = shade[y] * x;
}
