/* Times calls of one nest without Python's overhead. */
#include <omp.h>

typedef void nest(int n, int m, const void *a, const void *b, void *c);

double repeat(nest *run, int threads, long calls, int n, int m, const void *a, const void *b, void *c) {
  omp_set_num_threads(threads);
  const double start = omp_get_wtime();
  for (long call = 0; call < calls; call++) run(n, m, a, b, c);
  return (omp_get_wtime() - start) / (double)calls;
}
