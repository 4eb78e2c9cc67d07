/* Data and checksums for the programs in this directory. */
#ifndef DATA_H
#define DATA_H

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define APART __attribute__((noinline))

static inline void fill(float *data, size_t count, float least, float most) {
  static unsigned state = 1;
  for (size_t at = 0; at < count; at++) {
    state = state * 1664525u + 1013904223u;
    data[at] = least + (most - least) * (float)(state >> 8) / 16777216;
  }
}

static inline void show(const char *name, const void *data, size_t bytes) {
  unsigned long long hash = 0;
  for (size_t at = 0; at < bytes; at++) hash = hash * 1099511628211u + ((const unsigned char *)data)[at];
  printf("%s %llx\n", name, hash);
}

#define SHOW(array) show(#array, array, sizeof(array))

#endif
