/* Times calls of one nest without Python's overhead. */
#include <omp.h>
#include <time.h>

/* Clang's omp_get_wtime counts whole microseconds. */
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

typedef void nest(int n, int m, const void *a, const void *b, void *c);

double repeat(nest *run, int threads, long calls, int n, int m, const void *a, const void *b, void *c) {
  omp_set_num_threads(threads);
  const double start = now();
  for (long call = 0; call < calls; call++) run(n, m, a, b, c);
  return (now() - start) / (double)calls;
}
