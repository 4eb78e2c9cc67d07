// Calls generated code under the hardship that its argument names. Prints nothing where all is well.
#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernels.h"

#define EXPECT(holds) ((holds) ? (void)0 : (void)printf("line %d: %s\n", __LINE__, #holds))

void plain_product(int, long, const float *, const float *, float *);
void tiled_product(int, long, const float *, const float *, float *);
void plain_sweeps(int, long, float *);
void tiled_sweeps(int, long, float *);

static int has_memory = 1, refusals;

void *__real_malloc(size_t);
void *__wrap_malloc(size_t bytes) { return has_memory ? __real_malloc(bytes) : (refusals++, NULL); }

// Only the pages that are touched take memory.
static void *reserve(size_t bytes) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) abort();
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

static int are_equal(int n, long pitch, const float *left, const float *right) {
  for (int i = 0; i < n; i++)
    if (memcmp(left + i * pitch, right + i * pitch, n * sizeof(float)) != 0) return 0;
  return 1;
}

static void compare(int n, long pitch) {
  float *arrays[5];
  for (int index = 0; index < 5; index++) arrays[index] = reserve(n * pitch * sizeof(float));
  float *a = arrays[0], *b = arrays[1], *expected = arrays[2], *found = arrays[3], *whole = arrays[4];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) a[i * pitch + j] = b[j * pitch + i] = (float)(i % 7 + j) / 3;
  plain_product(n, pitch, a, b, expected);
  tiled_product(n, pitch, a, b, found);
  EXPECT(are_equal(n, pitch, expected, found));
  const int status = product(n, pitch, 1, pitch, 1, pitch, 1, a, b, whole);
  EXPECT(status == (has_memory ? 0 : 2));
  EXPECT(has_memory ? are_equal(n, pitch, expected, whole) : whole[pitch + 1] == 0);
  plain_sweeps(n, pitch, expected);
  tiled_sweeps(n, pitch, found);
  EXPECT(are_equal(n, pitch, expected, found));
}

static void *compare_dense(void *unused) {
  compare(151, 157);
  return unused;
}

static void compare_on_threads(int count, size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_t threads[3];
  pthread_attr_init(&attributes);
  EXPECT(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
  for (int index = 0; index < count; index++)
    EXPECT(pthread_create(&threads[index], &attributes, compare_dense, NULL) == 0);
  for (int index = 0; index < count; index++) pthread_join(threads[index], NULL);
}

static void sum_past_32_bits(void) {
  const int64_t columns = (1LL << 31) + 37;
  uint8_t *x = reserve(columns);
  int64_t sum = 0;
  x[3] = 1, x[1LL << 31] = 20, x[columns - 1] = 200;
  EXPECT(total(1, columns, x, &sum) == 0 && sum == 221);
  EXPECT(total(1LL << 32, 1LL << 32, x, &sum) == 1 && total(INT64_MAX, 2, x, &sum) == 1);
  EXPECT(product(1 << 24, 1LL << 40, 1, 1LL << 40, 1, 1LL << 40, 1, NULL, NULL, NULL) == 1);
}

int main(int count, char **arguments) {
  const char *hardship = arguments[count - 1];
  omp_set_num_threads(3);
  if (strcmp(hardship, "large") == 0) {
    compare(151, (1L << 25) + 5);
    sum_past_32_bits();
  } else if (strcmp(hardship, "memory") == 0) {
    has_memory = 0;
    compare_dense(NULL);
    EXPECT(refusals >= 2);
    float y[4];
    EXPECT(shares(2, (const float[]){1, 1, 3, 5}, y) == 0 && y[0] == 0.5f && y[3] == 0.625f);
  } else if (strcmp(hardship, "stack") == 0) {
    compare_on_threads(1, 32 << 10);
  } else if (strcmp(hardship, "nested") == 0) {
    for (int levels = 1; levels <= 2; levels++) {
      omp_set_max_active_levels(levels);
#pragma omp parallel
      compare_dense(NULL);
    }
  } else {
    compare_on_threads(3, 1 << 20);
  }
}
