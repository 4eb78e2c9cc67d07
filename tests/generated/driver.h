/* What the C of a batch of generated programs may use. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

extern char tilewright_reached[];

/* The batch defines this. */
void run_all(void);

/* Says which call comes next, and sets its threads. */
void announce(const char* call, int threads);

/* It holds until the call is finished. */
void round_toward_zero(void);

/* The build that records accesses must make even those whose values it does not need. */
#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define ALWAYS_READ volatile
#else
#define ALWAYS_READ
#endif

/* Random elements, with some to spare. */
#define TAKE(type, count) take(sizeof(type), (type)0.5 != 0, 0, 0, (count) + 96)
/* The same with small whole numbers, whose sums are exact in any order. */
#define TAKE_WHOLE(type, count)                                                         \
  take(sizeof(type), (type)0.5 == 0.5, (type)2 == 1 ? 0 : -100, (type)2 == 1 ? 2 : 201, \
       (count) + 96)
/* Subscripts, of which there are `values` different ones from `least` on. */
#define TAKE_INDICES(type, least, values, count) take(sizeof(type), 0, least, values, count)
void* take(size_t element_bytes, int is_float, int least, int whole_numbers, size_t count);

/* A table of 96 rows, which may hold each twice. */
void* rows(void* matrix, size_t element_bytes, int repeats);

/* Adds a scalar to the call's results. */
void keep(double real, unsigned long long whole);
#define KEEP(scalar) ((__typeof__(scalar))0.5 != 0 ? keep(scalar, 0) : keep(0, scalar))

/* Prints a hash of the call's results and of errno, and frees its memory. */
void finish(const char* call);

/* The next bytes of the file `data`, in an allocation of their own, or null for none. */
void* read_array(size_t bytes);
void print_array(void* array, size_t bytes);

#ifdef __cplusplus
}
#endif
