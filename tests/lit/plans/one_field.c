// RUN: %tilewright explain --target x86-64-v4 --compiler clang "%s" | FileCheck "%s"

// Clang would read a plain copy of these loops lane by lane, so threads alone must not run.
// CHECK: to_planes
// CHECK-NOT: *threads
void to_planes(int m, int n, const unsigned char (*restrict pixels)[3], float *restrict planes) {
  for (int q = 0; q < 3; q++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) planes[(q * m + i) * n + j] = pixels[i * n + j][q] * 0.25f;
}
