// errno from calls that look like plain arithmetic, and errno that the loops read through a pointer.
// Build: gcc -O0 -fopenmp
// Build: gcc -O2 -fopenmp
// Build: clang-19 -O0 -fopenmp
#include <errno.h>
#include <math.h>

#include "../data.h"

enum { N = 403 };
static float a[N][N], c[N][N];
static int codes[N][N];

APART void squares(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = powf(a[i][j], 2);
}
APART void scaled(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = ldexpf(a[i][j], 100);
}
APART void spread(int n, const int *code) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) codes[j][i] = code[0] + i;
}

APART void peaks(int n) {
  for (int i = 0; i < n; i++) {
    float best = -9, level = 0;
    for (int j = 0; j < n; j++)
      if (a[i][j] > best) level = log10f(a[i][j]), best = a[i][j];
    c[i][0] = level;
  }
}

#define TRY(call) (errno = EBUSY, call, printf("%d\n", errno))

int main(void) {
  fill(a[0], N * N, 1, 2);
  a[390][3] = 1e30f;
  TRY(squares(N)), TRY(scaled(N)), TRY(spread(N, &errno));
  a[200][0] = -1;
  TRY(peaks(N));
  SHOW(c), SHOW(codes);
}
