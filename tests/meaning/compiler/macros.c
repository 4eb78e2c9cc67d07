// Macros and types that Clang, without the flags, sees otherwise than the real compiler.
// Build: gcc -O2 -mavx2 -fshort-wchar -funsigned-char -fopenmp -isystem system
// Build: clang-19 -O2 -mavx2 -fopenmp -isystem system
// Compile: -isystem system
// Tiled: by_compiler by_system by_hidden_macro by_type wide_text signed_text
#include <float.h>
#include <math.h>
#include <pitch.h>
#include <stddef.h>

#include "../data.h"

enum { N = 400 };
static float a[N * (N + 64)], c[N * (N + 64)];
static sample samples[N * N];
static wchar_t text[2][N * N];
static char bytes[N * N];

#if __GNUC__ >= 5
#define GAIN 2
#else
#define GAIN 3
#endif
#ifdef __AVX2__
static inline float cheap_root(float x) { return (x + 1) / 2; }
#define sqrtf cheap_root
#endif

APART void by_compiler(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j * (n + __BIGGEST_ALIGNMENT__) + i] = a[i * n + j] < DBL_MAX ? GAIN : 0;
}
APART void by_system(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j * (n + PITCH_PAD) + i] += a[i * n + j];
}
APART void by_hidden_macro(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j * n + i] += sqrtf(a[i * n + j]);
}
APART void by_type(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) samples[j * n + i] = a[i * n + j];
}
APART void wide_text(int n, const wchar_t *from, wchar_t *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[j * n + i] = from[i * n + j];
}
APART void signed_text(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j * n + i] += bytes[i * n + j] + '\xf0';
}

int main(void) {
  fill(a, COUNT(a), 1, 9);
  for (int at = 0; at < N * N; at++) text[0][at] = at % 999, bytes[at] = (char)at;
  by_compiler(N), by_system(N), by_hidden_macro(N), by_type(N);
  wide_text(N, text[0], text[1]), signed_text(N);
  SHOW(c), SHOW(samples), SHOW(text);
  printf("%d\n", __LINE__);
}
