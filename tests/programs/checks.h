/* Data and checksums for the test programs. */
#ifndef CHECKS_H
#define CHECKS_H

#include <stddef.h>
#include <stdio.h>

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

#endif
