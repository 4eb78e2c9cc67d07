// RUN: echo 'kernel narrow(x: f32[N]) -> (y: f16[N]) { y[i] = x[i] }' > "%t.tw"
// RUN: %tilewright compile "%t.tw" -o "%t.native.c"
// RUN: %tilewright compile "%t.tw" --target aarch64 -o "%t.portable.c"
// RUN: gcc -O2 -frounding-math "%s" "%t.native.c" -lm -o "%t" && "%t"
// RUN: gcc -O2 -frounding-math "%s" "%t.portable.c" -lm -o "%t" && "%t"
#include <fenv.h>
#include <stdint.h>
#include <string.h>

int narrow(int64_t n, const float *x, uint16_t *y);

// Each float that ends at a tie of two halves, at a half, or just beside either.
enum { kCount = 3 << 20 };
static float x[kCount];
static uint16_t y[kCount];

int main(void) {
  for (uint32_t at = 0; at < kCount; at++) {
    const uint32_t bits = (at / 3 << 12) + at % 3 - 1;
    memcpy(&x[at], &bits, sizeof bits);
  }
  const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int mode = 0; mode < 4; mode++) {
    fesetround(modes[mode]);
    if (narrow(kCount, x, y) != 0) return 1;
    for (int at = 0; at < kCount; at++) {
      const _Float16 expected = (_Float16)x[at];
      if (memcmp(&expected, &y[at], sizeof expected) != 0) return 2;
    }
  }
  return 0;
}
