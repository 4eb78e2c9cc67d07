/* Independent multiply-adds in the widest vectors, on every thread. Returns the flops done. */
#if defined(__AVX512F__)
enum { kBytes = 64 };
#elif defined(__AVX2__)
enum { kBytes = 32 };
#else
enum { kBytes = 16 };
#endif
enum { kSums = 12, kSteps = 1 << 18 };
typedef float vector __attribute__((vector_size(kBytes)));

volatile float seed = 0.5f, sink;

#ifdef __clang__
__attribute__((min_vector_width(512)))
#endif
static void multiply_add(void) {
  const vector factor = seed + (vector){0};
  vector sums[kSums];
  for (int n = 0; n < kSums; n++) sums[n] = factor * seed;
  for (int step = 0; step < kSteps; step++) {
#pragma GCC unroll 12
    for (int n = 0; n < kSums; n++) sums[n] = sums[n] * factor + factor;
  }
  for (int n = 1; n < kSums; n++) sums[0] += sums[n];
  for (int lane = 0; lane < kBytes / 4; lane++) sink += sums[0][lane];
}

long peak(void) {
  long flops = 0;
#pragma omp parallel reduction(+ : flops)
  {
    multiply_add();
    flops += 2L * kSteps * kSums * kBytes / 4;
  }
  return flops;
}
