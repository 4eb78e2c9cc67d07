// RUN: %compile "%s" --no-threads --compiler gcc --emit schedule | FileCheck "%s" --check-prefix=TILES
// RUN: %tilewright explain --target x86-64-v3 --no-threads --compiler clang "%s" | FileCheck "%s"
// RUN: %tilewright cc --explain --no-threads --target x86-64-v3 gcc -O3 -DPLAIN -c "%s" -o "%t.o" 2>&1 | FileCheck "%s"
// RUN: %tilewright cc --explain --no-threads --target x86-64-v3 gcc -O2 -DPLAIN -c "%s" -o "%t.o" 2>&1 | FileCheck "%s" --check-prefix=SCALAR

// gcc branches where clang computes both arms in vectors, and at -O2 it vectorizes neither loop.
void upwind(int n, const float *a, const float *b, float *c) {
#ifdef PLAIN
  for (int i = 1; i < n; i++) c[i] = a[i] - b[i];
#else
  for (int i = 1; i < n; i++) c[i] = b[i] > 0 ? a[i] - a[i - 1] : b[i] + a[i];
#endif
}

// TILES: vectorize(c.1, i
// CHECK: upwind: stays as written
// SCALAR: upwind: optimized
