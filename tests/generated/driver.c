#include "driver.h"

#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "arrays.h"

char tilewright_reached[1 << 16];

static struct {
  char *memory;
  size_t element_bytes, count;
  int is_float;
} arrays[16];
static void *tables[16];
static int array_count, table_count, calls;
static unsigned long long state;

/* With an argument, the program runs each call on other threads and at another alignment. */
static int is_varied;

void announce(const char *call, int threads) {
  threads += is_varied ? 1 + calls % 3 : 0;
  fprintf(stderr, "\n@%s, %d threads\n", call, threads);
  calls++;
#ifdef _OPENMP
  omp_set_num_threads(threads);
#endif
  errno = EBUSY;
}

/* Compilers may move a negation, which any other rounding mode would show. */
void round_toward_zero(void) { fesetround(FE_TOWARDZERO); }

UNCHECKED void *take(size_t element_bytes, int is_float, int least, int whole_numbers, size_t count) {
  const int old_errno = errno;
  void *array = open_array(array_count, element_bytes * count, (calls + is_varied) % 2);
  arrays[array_count].memory = array;
  arrays[array_count].element_bytes = element_bytes;
  arrays[array_count].count = count;
  arrays[array_count].is_float = is_float;
  for (size_t index = 0; index < count; index++) {
    state = state * 6364136223846793005u + 1;
    const long long whole = whole_numbers ? (int)(state >> 40) % whole_numbers + least
                                          : (long long)(state ^ state >> 32);
    const double real = whole_numbers ? (double)whole : (double)(state >> 40) / 1e7 - 0.2;
    for (size_t byte = 0; !is_float && byte < element_bytes; byte++)
      ((unsigned char *)array)[index * element_bytes + byte] = (unsigned char)(whole >> 8 * byte);
    if (is_float && element_bytes == 4) ((float *)array)[index] = (float)real;
    if (is_float && element_bytes == 8) ((double *)array)[index] = real;
  }
  guard_array(array_count++);
  errno = old_errno;
  return array;
}

void *rows(void *matrix, size_t element_bytes, int repeats) {
  void **table = tables[table_count++] = malloc(96 * sizeof *table);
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
  keep(0, (unsigned long long)errno);
  keep(0, fegetround() == FE_TONEAREST);
  fesetround(FE_TONEAREST);
  for (int number = 0; number < array_count; number++) close_array(number);
  while (table_count > 0) free(tables[--table_count]);
  for (; array_count > 0; free_array(--array_count)) {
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

int main(int count, char **arguments) {
  is_varied = count > 1 && arguments[1] != NULL;
  run_all();
  FILE *reached = fopen("reached", "wb");
  fwrite(tilewright_reached, 1, sizeof tilewright_reached, reached);
  return fclose(reached);
}
