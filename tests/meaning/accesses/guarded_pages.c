// A declared extent promises nothing, and an element that is not stored may be read-only.
// Build: gcc -O2 -fopenmp
// Tiled: picked trailing rows_of largest any_negative
#include <string.h>
#include <sys/mman.h>

#include "../data.h"

enum { M = 128, N = 2048, PAGE = 4096 };
static int mask[M][N];
static float a[M][N], c[M][N];
struct list { int count; float items[N]; };
static struct { _Alignas(PAGE) int seen; } alone;

APART void picked(int m, int n, const float b[N]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) c[i][j] = mask[i][j] ? b[j] : 1;
}
APART void trailing(int m, int n, const struct list *list) {
  const float *items = list->items;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) c[i][j] += mask[i][j] ? items[j] : 1;
}
APART void rows_of(int m, int n, float out[m][n]) {
  for (int i = 0; i < m; i++)
    if (mask[i][0])
      for (int j = 0; j < n; j++)
        for (int k = 0; k < m; k++) out[i][j] += a[i][k] * a[k][j];
}
APART void largest(int m, int n, float *best) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      if (a[i][j] > best[j]) best[j] = a[i][j];
}
APART void any_negative(int m, int n) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] += a[j % M][i];
      if (a[i][j] < 0) alone.seen = 1;
    }
}

/* Memory of which only the first page can be written. */
static void *pages(size_t bytes, float rest, int protection) {
  float *memory = mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill(memory + PAGE / 4, (bytes - PAGE) / 4, rest, rest);
  mprotect((char *)memory + PAGE, bytes - PAGE, protection);
  return memory;
}

int main(void) {
  fill(a[0], M * N, 1, 2);
  mask[0][0] = mask[7][5] = 1;
  picked(M, N, pages(3 * PAGE, 0, PROT_NONE)), trailing(M, N, pages(3 * PAGE, 0, PROT_NONE));
  float *out = pages(M * PAGE, 0, PROT_READ), *best = pages(2 * PAGE, 9, PROT_READ);
  rows_of(M, PAGE / 4, (void *)out), show("out", out, PAGE);
  largest(M, N, best), show("best", best, 2 * PAGE);
  mprotect(&alone, PAGE, PROT_READ);
  any_negative(M, N), SHOW(c);
}
