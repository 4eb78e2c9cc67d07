// Only gcc sees these members and this macro, so the call site must not name Clang's.
// Build: gcc -O2 -fopenmp
// Tiled: turn last_row
#include "../data.h"
#include "report.h"

enum { N = 400 };
#ifdef __clang__
struct image { float rows[N][N]; };
#define AT(image, i, j) (image).rows[i][j]
#else
struct image { float pixels[N * N]; };
#define AT(image, i, j) (image).pixels[(i) * N + (j)]
#endif
static float a[N][N], c[N][N];
static struct image picture;

APART void turn(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) AT(picture, j, i) = a[i][j];
}

APART void last_row(int n) {
  int row = -1;
  for (row = 0; row < n; row++)
    for (int j = 0; j < n; j++) c[j][row] = a[row][j];
  REPORT();
}

int main(void) {
  fill(a[0], N * N, 0, 1);
  turn(N), last_row(N);
  show("picture", &picture, sizeof picture);
}
