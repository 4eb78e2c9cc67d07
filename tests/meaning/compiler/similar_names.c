// Build: gcc -O2 -ffp-contract=off -fopenmp
// Tiled: totals
// Variables whose names begin with another's, as do those that generated code makes up.
#include "../data.h"

enum { N = 300 };
int a[N * N];

APART void totals(int n, const int *x) {
  int sum = 0, sum_before = 1, sum_status = 2;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sum += x[i * n + j];
      sum_before += x[j * n + i];
      sum_status += x[j * n + i] >> 1;
    }
  printf("%d %d %d\n", sum, sum_before, sum_status);
}

int main(void) {
  for (int at = 0; at < N * N; at++) a[at] = at % 7;
  totals(N, a);
}
