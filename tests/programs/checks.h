/* Data and checksums for the test programs. */
#ifndef CHECKS_H
#define CHECKS_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

static const int sizes[] = {0, 1, 2, 7, 31, 67, 101};
#define SIZE_COUNT ((int)(sizeof sizes / sizeof *sizes))

static inline unsigned next_random(void) {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return state >> 8;
}

#define FILL(type, array)                                         \
  for (size_t at = 0; at < sizeof(array) / sizeof(type); at++) \
  ((type *)(array))[at] = (type)((next_random() % 2001) / 250.0)

static inline void print_hash(const void *data, size_t bytes) {
  unsigned long long hash = 0;
  for (size_t at = 0; at < bytes; at++) hash = hash * 1099511628211u + ((const unsigned char *)data)[at];
  printf("%llx\n", hash);
}

#define PRINT(array) print_hash(array, sizeof(array))

/* Exactly as large as asked for, so that a sanitizer sees any access past it. */
static inline float *floats(size_t count) {
  float *data = malloc(count * sizeof *data);
  for (size_t at = 0; at < count; at++) data[at] = (float)(next_random() % 2001) / 250 - 4;
  return data;
}

static inline void print_and_free(float *data, size_t count) {
  print_hash(data, count * sizeof *data);
  free(data);
}

#endif
