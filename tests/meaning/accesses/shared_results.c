// Two threads own alternate rows or columns of one result, so a store of an old value loses updates.
// Build: gcc -O2 -march=native -fopenmp -pthread
// Tiled: by_rows by_columns
#include <pthread.h>

#include "../data.h"

enum { N = 96, CALLS = 300 };
static float a[N][N], rows[N][N], columns[N][N];
static int owner[N];

APART void by_rows(int me) {
  for (int i = 0; i < N; i++)
    if (owner[i] == me)
      for (int j = 0; j < N; j++)
        for (int k = 0; k < N; k++) rows[i][j] += a[i][k] * a[k][j];
}
APART void by_columns(int me) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        if (owner[j] == me) columns[i][j] += a[i][k] * a[k][j];
}

static void *work(void *me) {
  for (int call = 0; call < CALLS; call++) by_rows(me != 0), by_columns(me != 0);
  return 0;
}

int main(void) {
  pthread_t other;
  fill(a[0], N * N, 1, 1);
  for (int n = 0; n < N; n++) owner[n] = n % 2;
  pthread_create(&other, 0, work, &other), work(0), pthread_join(other, 0);
  SHOW(rows), SHOW(columns);
}
