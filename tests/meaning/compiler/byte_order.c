// Structs whose bytes gcc turns around.
// Build: gcc -O2 -fopenmp
// Tiled: plain
#include "../data.h"

#ifndef __clang__
#pragma scalar_storage_order big-endian
#endif
struct frame { short left, right; };
struct header { int width; };
#ifndef __clang__
#pragma scalar_storage_order default
#endif

enum { N = 400 };
static struct frame frames[N * N];
static int out[N * N], copy[N * N];

APART void mix(int n, const struct frame *in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[j * n + i] = in[i * n + j].left + in[i * n + j].right;
}
APART void sized(const struct header *header, int *to) {
  for (int i = 0; i < header->width; i++)
    for (int j = 0; j < header->width; j++) to[j * N + i] += out[i * N + j];
}
APART void plain(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) copy[j * n + i] += out[i * n + j];
}

int main(void) {
  const struct header header = {N};
  for (int at = 0; at < N * N; at++) frames[at].left = (short)at, frames[at].right = 2;
  mix(N, frames), sized(&header, copy), plain(N);
  SHOW(copy);
}
