// errno is the source's: from any thread, from no idle lane, and of two kinds the later one.
// Build: gcc -O2 -fopenmp
// Build: clang-19 -O2 -march=native -ffp-contract=off -fopenmp
// Tiled: roots guarded_roots logs guarded_logs both weighted packed scaled turn
#include <errno.h>
#include <math.h>

#include "../data.h"

enum { N = 403 };
static float a[N][N], c[N][N], sums[N];

APART void roots(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = sqrtf(a[i][j] - 0.5f);
}
APART void guarded_roots(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = a[i][j] > 0 && sqrtf(a[i][j]) > 1.2f ? sqrtf(a[i][j] - 1) : 0;
}
APART void logs(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) sums[j] += logf(a[i][j]);
}
APART void guarded_logs(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = a[i][j] <= 0 ? 0 : logf(a[i][j]) + logf(a[i][0]);
}
APART void both(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = expf(a[j][i]) + sqrtf(a[i][j]);
}
APART void weighted(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 16; k++) c[i][j] += (a[i][k] > 0 ? sqrtf(a[i][k]) : 1) * a[k][j];
}
APART void packed(int n) {
  for (int i = 0; i < 32; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * logf(a[k][j]);
}
APART void scaled(int n, float base) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = a[i][j] > 1000 ? logf(base) : 0;
}
APART void turn(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[j][i] = a[i][j];
}

#define TRY(call) (errno = EBUSY, call, printf(" %d", errno))

static void try_all(void) {
  TRY(roots(N)), TRY(guarded_roots(N)), TRY(logs(N)), TRY(guarded_logs(N)), TRY(both(N));
  TRY(weighted(N)), TRY(packed(N)), TRY(scaled(N, -1)), TRY(turn(N));
  printf("\n");
}

int main(void) {
  static const float faults[][2] = {{1, 1}, {1, -1}, {-1, 0}, {0, -1}, {-1, 500}, {500, -1}};
  for (size_t n = 0; n < COUNT(faults); n++) {
    for (int place = 0; place < 2; place++) {
      fill(a[0], N * N, 1, 2);
      a[place ? 390 : 5][3] = faults[n][0], a[place ? 4 : 6][place ? 390 : 2] = faults[n][1];
      try_all();
    }
  }
}
