/* Measures what the planner's estimate knows of a CPU, and prints it as a row of src/target/costs.cpp.
   BYTES is the width of the target's vectors. */
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { LANES = BYTES / 4, STEPS = 1 << 12, LINE = 64 };
typedef float floats __attribute__((vector_size(BYTES)));
typedef int32_t ints __attribute__((vector_size(BYTES)));
typedef uint8_t bytes __attribute__((vector_size(LANES)));

#ifdef __aarch64__
#define KEEP_VECTOR(x) __asm__ volatile("" : "+w"(x))
#else
#define KEEP_VECTOR(x) __asm__ volatile("" : "+v"(x))
#endif
#define KEEP(x) __asm__ volatile("" : "+r"(x))
#define EIGHT(step) _Pragma("GCC unroll 8") for (int at = 0; at < 8; at++) { step; }

static double cycle = 1;

/* The least time of one of `count` steps, in cycles. */
#define MEASURE(count, ...)                                    \
  ({                                                           \
    double least = 1;                                          \
    for (int round = 0; round < 40; round++) {                 \
      const double start = omp_get_wtime();                    \
      __VA_ARGS__;                                             \
      least = fmin(least, (omp_get_wtime() - start) / (count)); \
    }                                                          \
    least / cycle;                                             \
  })
#define EACH(...) MEASURE(8 * STEPS, for (int step = 0; step < STEPS; step++) EIGHT(__VA_ARGS__))
#define SHOW(name, value) printf(".%s = %.3g,\n", #name, value)

static volatile int unknown = 1;
static floats near[64];
static const union {
  int32_t all[16];
  ints lanes;
} neighbours = {{1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14}};

static void scalars(void) {
  static volatile long cells[8];
  static char coins[64 * STEPS];
  long x[8] = {0}, y = unknown;
  float f[8] = {1, 1, 1, 1, 1, 1, 1, 1}, g = unknown;
  SHOW(operation, EACH(x[at] += y; KEEP(x[at])));
  SHOW(load, EACH(x[at] = cells[at]));
  SHOW(store, EACH(cells[at] = y));
  SHOW(add_latency, EACH(f[0] += g; KEEP_VECTOR(f[0])));
  SHOW(multiply_latency, EACH(f[0] = fmaf(f[0], g, g); KEEP_VECTOR(f[0])));
  SHOW(divide_latency, EACH(f[0] /= g; KEEP_VECTOR(f[0])));
  SHOW(divide, EACH(f[at] /= g; KEEP_VECTOR(f[at])));
  SHOW(integer_divide, EACH(int own = 1000; KEEP(own); own /= (int)y; KEEP(own)));
  for (int at = 0; at < 64 * STEPS; at++) coins[at] = random() & 1;
  SHOW(misprediction, MEASURE(32 * STEPS, for (int at = 0; at < 64 * STEPS; at++) if (coins[at]) KEEP(y)));
  SHOW(library_call, EACH(float own = at * 0.3f + 0.2f; KEEP_VECTOR(own); own = expf(own) + logf(own) + sinf(own);
                          KEEP_VECTOR(own)) / 3);
}

/* gcc makes one instruction only of this form. */
static inline ints widened(bytes own) {
#define FOUR(at) own[at], own[at + 1], own[at + 2], own[at + 3]
#if BYTES == 64
  return (ints){FOUR(0), FOUR(4), FOUR(8), FOUR(12)};
#elif BYTES == 32
  return (ints){FOUR(0), FOUR(4)};
#else
  return (ints){FOUR(0)};
#endif
}

static inline void store_where(float *to, ints mask, floats value) {
#if BYTES == 64
  _mm512_mask_storeu_ps(to, _mm512_movepi32_mask((__m512i)mask), value);
#elif BYTES == 32
  _mm256_maskstore_ps(to, (__m256i)mask, value);
#else
  for (int lane = 0; lane < LANES; lane++)
    if (mask[lane] < 0) to[lane] = value[lane];
#endif
  __asm__ volatile("" : "+m"(*(floats *)to));
}

static void vectors(void) {
  floats v[8] = {0}, w = {0};
  ints order = {0};
  const int stride = 2 * unknown;
  w += (float)unknown, order += unknown;
  EIGHT(v[at] = w);
  SHOW(vector_operation, EACH(v[at] = v[at] * w + w; KEEP_VECTOR(v[at])));
  SHOW(vector_load, EACH(v[at] = *(volatile floats *)&near[at]; KEEP_VECTOR(v[at])));
  SHOW(vector_store, EACH(*(volatile floats *)&near[at] = w));
  ints some = order;
  some[0] = -1;
  SHOW(masked_store, EACH(store_where((float *)&near[at], some, w)) / EACH(*(volatile floats *)&near[at] = w));
  SHOW(vector_divide, EACH(v[at] /= w; KEEP_VECTOR(v[at])));
  SHOW(shuffle, EACH(v[at] = __builtin_shuffle(v[at], neighbours.lanes); KEEP_VECTOR(v[at])));
  SHOW(widening, EACH(bytes own; __asm__ volatile("" : "+m"(near[at])); memcpy(&own, &near[at], LANES);
                      order = widened(own); KEEP_VECTOR(order)));
  SHOW(lane_move, EACH(float own[LANES];
                       for (int lane = 0; lane < LANES * unknown; lane++) own[lane] = ((float *)near)[lane * stride];
                       memcpy(&w, own, BYTES); KEEP_VECTOR(w)) / LANES);
}

/* The cycles for one line of `size` bytes, which are read in rows of `row` lines, one column at a time. */
static double line(size_t size, size_t row) {
  floats *data = aligned_alloc(4096, size);
  ints sum[2] = {0};
  const size_t rows = size / LINE / row, repeats = 1 + (8 << 20) / size;
  memset(data, 1, size);
  const double cycles = MEASURE(repeats * rows * row,
      for (size_t again = 0; again < repeats; again++)
        for (size_t column = 0; column < row; column++)
          for (size_t at = 0; at < rows; at++)
            sum[0] ^= *(volatile ints *)&data[(at * row + column) * (LINE / BYTES)]);
  KEEP_VECTOR(sum[0]);
  free(data);
  return cycles;
}

int main(void) {
  long chain = 0, one = unknown;
  cycle = EACH(chain += one; KEEP(chain));
  SHOW(gigahertz, 1e-9 / cycle);
  scalars();
  vectors();
  printf(".stream = {%.3g, %.3g, %.3g},\n", line(128 << 10, 1), line(4 << 20, 1), line(256 << 20, 1));
  printf(".jump = {%.3g, %.3g, %.3g},\n", line(128 << 10, 67), line(4 << 20, 67), line(128 << 20, 67));
  SHOW(team, MEASURE(STEPS, for (int step = 0; step < STEPS; step++) {
    _Pragma("omp parallel num_threads(2)") near[32 * omp_get_thread_num()][0]++;
  }));
  SHOW(allocation, EACH(void *memory = malloc(1 << 14); KEEP(memory); free(memory)));
}
