// A function's own floating-point options, in each spelling.
// Build: gcc -O2 -ffast-math -std=gnu2x
// Build: clang-19 -O2 -ffast-math -std=gnu2x
// Compile:
#include "../data.h"

enum { M = 20000, N = 64 };
static float a[M * N], sum[N], lost[N];

#define COMPENSATED(row) { \
  const float y = a[(row) * n + j] - lost[j], t = sum[j] + y; \
  lost[j] = (t - sum[j]) - y, sum[j] = t; }

#ifdef __clang__
#define BEFORE
#define INSIDE _Pragma("clang fp reassociate(off)")
#else
#define BEFORE __attribute__((__optimize__("no-fast-math")))
#define INSIDE
#endif

BEFORE void declared(int m, int n);

APART void declared(int m, int n) {
  INSIDE;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) COMPENSATED(i)
}

#ifndef __clang__
[[gnu::optimize("no-associative-math")]] APART void bracketed(int m, int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) COMPENSATED(i)
}
_Pragma("GCC push_options") _Pragma("GCC optimize \"no-fast-math\"")
#else
#define bracketed declared
#pragma float_control(precise, on, push)
#endif

APART void under_pragma(int m, int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) COMPENSATED(i)
}

int main(void) {
  for (int at = 0; at < M * N; at++) a[at] = 0.1f;
  declared(M, N), SHOW(sum);
  bracketed(M, N), SHOW(sum);
  under_pragma(M, N), SHOW(sum);
}
