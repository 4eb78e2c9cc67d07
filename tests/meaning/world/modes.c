// Rounding, flush-to-zero and traps hold for all threads, and for no longer than the call.
// Build: gcc -O2 -fopenmp
// Build: clang-19 -O2 -fopenmp
// Build: clang-19 -O2 -march=native -ffp-contract=off -fopenmp
// Tiled: scale ratios relax convert
#define _GNU_SOURCE
#include <fenv.h>
#include <xmmintrin.h>

#include "../data.h"

enum { N = 403 };
static float a[N][N], b[N][N], c[N][N], sums[N];

APART void scale(int n, float gain) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = b[i][j] - a[i][j] * gain;
}
APART void ratios(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) sums[j] += a[i][j] / b[i][j];
}
APART void relax(int n) {
  for (int t = 0; t < 30; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) c[i][j] = (c[i - 1][j] + c[i][j - 1] + c[i + 1][j]) / 3;
}
static unsigned counts[N][N];
static double wide[N][N];
APART void convert(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = (float)counts[j][i];
      wide[i][j] = (double)counts[j][i] * (int)(counts[j][i] >> 1);
    }
}

int main(void) {
  fill(a[0], N * N, 1, 2), fill(b[0], N * N, 1, 2);
  scale(N, 3);
  for (int mode = 0; mode < 3; mode++) {
    fesetround((int[]){FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}[mode]);
    scale(N, 0.3f), relax(N), SHOW(c);
    convert(N), SHOW(c), SHOW(wide);
  }
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  ratios(N), SHOW(sums);
  printf("%d\n", fedisableexcept(FE_ALL_EXCEPT));
  fill(a[0], N * N, 1e-30f, 2e-30f), fill(b[0], N * N, 0, 0);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  scale(N, 1e-10f), SHOW(c);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
  scale(N, 1e-10f), SHOW(c);
}
