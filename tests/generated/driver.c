#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

/* Sanitizers would spend most of their time on the data. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined", "thread")))

char tilewright_reached[1 << 16];

static struct {
  char *memory;
  size_t element_bytes, count;
  int is_float;
} arrays[16];
static int array_count;
static unsigned long long state;

void announce(const char *call, int threads) {
  fprintf(stderr, "\n@%s, %d threads\n", call, threads);
#ifdef _OPENMP
  omp_set_num_threads(threads);
#endif
}

static void *allocate(size_t element_bytes, int is_float, size_t count) {
  arrays[array_count].element_bytes = element_bytes;
  arrays[array_count].count = count;
  arrays[array_count].is_float = is_float;
  return arrays[array_count++].memory = malloc(element_bytes * count);
}

UNCHECKED void *take(size_t element_bytes, int is_float, int whole_numbers, size_t count) {
  void *array = allocate(element_bytes, is_float, count);
  for (size_t index = 0; index < count; index++) {
    state = state * 6364136223846793005u + 1;
    const long long whole = whole_numbers ? (int)(state >> 40) % whole_numbers - (whole_numbers - 1) / 2
                                          : (long long)(state ^ state >> 32);
    const double real = whole_numbers ? (double)whole : (double)(state >> 40) / 1e7 - 0.2;
    for (size_t byte = 0; !is_float && byte < element_bytes; byte++)
      ((unsigned char *)array)[index * element_bytes + byte] = (unsigned char)(whole >> 8 * byte);
    if (is_float && element_bytes == 4) ((float *)array)[index] = (float)real;
    if (is_float && element_bytes == 8) ((double *)array)[index] = real;
  }
  return array;
}

void *rows(void *matrix, size_t element_bytes, int repeats) {
  void **table = allocate(sizeof *table, 0, 96);
  arrays[array_count - 1].count = 0;
  for (size_t row = 0; row < 96; row++)
    table[row] = (char *)matrix + (repeats ? row / 2 : row * 5 % 96) * 96 * element_bytes;
  return table;
}

/* All NaNs count as one. */
UNCHECKED void keep(double real, unsigned long long whole) {
  const union {
    double real;
    unsigned long long bits;
  } value = {real};
  state = (state ^ whole ^ (real == real ? value.bits : 1) ^ state >> 29) * 1099511628211u;
}

UNCHECKED void finish(const char *call) {
  for (; array_count > 0; free(arrays[--array_count].memory)) {
    const void *array = arrays[array_count - 1].memory;
    const size_t bytes = arrays[array_count - 1].element_bytes, count = arrays[array_count - 1].count;
    const int is_float = arrays[array_count - 1].is_float;
    for (size_t index = 0; index < (is_float ? count : count * bytes); index++) {
      if (!is_float) keep(0, ((const unsigned char *)array)[index]);
      if (is_float) keep(bytes == 4 ? ((const float *)array)[index] : ((const double *)array)[index], 0);
    }
  }
  printf("%s: %llx\n", call, state);
  state = 0;
}

void *read_array(size_t bytes) {
  static FILE *data;
  if (data == NULL) data = fopen("data", "rb");
  void *array = bytes ? malloc(bytes) : NULL;
  if (bytes && fread(array, 1, bytes, data) != bytes) abort();
  return array;
}

void print_array(void *array, size_t bytes) {
  if (bytes) fwrite(array, 1, bytes, stdout);
  free(array);
}

int main(void) {
  run_all();
  FILE *reached = fopen("reached", "wb");
  fwrite(tilewright_reached, 1, sizeof tilewright_reached, reached);
  return fclose(reached);
}
