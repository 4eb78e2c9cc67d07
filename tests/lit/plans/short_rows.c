// A short declared row is a constant, so that its elements are known to lie side by side.
// RUN: %compile "%s" --emit ir | FileCheck "%s"

// CHECK: argument position: f32[?, 3]
void advance(int n, float (*position)[3], float (*speed)[3]) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 3; c++) position[i][c] += speed[i][c] * 0.5f;
}
