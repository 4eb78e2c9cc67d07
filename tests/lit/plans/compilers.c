// RUN: %compile "%s" --no-threads --compiler gcc --emit schedule | FileCheck "%s" --check-prefix=TILES
// RUN: %tilewright explain --target x86-64-v3 --no-threads --compiler clang "%s" | FileCheck "%s"
// RUN: %tilewright cc --explain --no-threads --target x86-64-v3 gcc -O3 -DPLAIN -c "%s" -o "%t.o" 2>&1 | FileCheck "%s"
// RUN: %tilewright cc --explain --no-threads --target x86-64-v3 gcc -O2 -DPLAIN -c "%s" -o "%t.o" 2>&1 | FileCheck "%s" --check-prefix=SCALAR

// gcc branches where clang computes both arms in vectors, and at -O2 it vectorizes neither loop.
void upwind(int n, float a[n][1000], float b[n][1000], float c[n][1000], int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
#ifdef PLAIN
      c[i][j] = a[i][j] - b[i][j];
#else
      c[i][j] = b[i][j] > a[i][j] ? a[i][j] - 1 : b[i][j] + 1;
#endif
}

// TILES: vectorize{{(_body)?}}(c.1, j
// CHECK: upwind: stays as written
// SCALAR: upwind: optimized
