// Without strict aliasing, a store of any type may change a pointer or a bound.
// Build: gcc -O2 -fno-strict-aliasing
// Compile:
// Tiled: turn
#include <stdint.h>

#include "../data.h"

enum { N = 300 };
struct source { const int64_t *rows; };
static int64_t first[N * N], second[N * N], out[N * N];

APART void turn(int n, struct source *source, int64_t *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[j * n + i] = source->rows[i * n + j];
}

int main(void) {
  for (int at = 0; at < N * N; at++) first[at] = 5, second[at] = 6;
  first[0] = (int64_t)second, out[0] = (int64_t)first;
  turn(N, (struct source *)out, out);
  printf("%d\n", (int)out[N + 3]);
}
