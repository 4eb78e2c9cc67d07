//@ tw_modest
/* Below this limit, no index computed from the sizes overflows. */
static inline int tw_modest(int count, const tw_index *sizes) {
  for (int n = 0; n < count; n++)
    if (sizes[n] < -(1LL << 40) || sizes[n] > 1LL << 40) return 0;
  return 1;
}

//@ tw_modest_product
static inline int tw_modest_product(int count, const tw_index *factors) {
  tw_index product = 1;
  for (int n = 0; n < count; n++)
    if (__builtin_mul_overflow(product, factors[n], &product)) return 0;
  return tw_modest(1, &product);
}

//@ tw_distinct
/* Given each extent and then its stride, tells whether every stride clears all smaller ones. */
static inline int tw_distinct(int count, const tw_index *layout) {
  for (int d = 0; d < count; d += 2)
    if (layout[d] == 0) return 1;
  for (int d = 0; d < count; d += 2) {
    tw_index reach = 0;
    for (int e = 0; e < count; e += 2)
      if (e != d && layout[e + 1] <= layout[d + 1]) reach += (layout[e] - 1) * layout[e + 1];
    if (layout[d] > 1 && layout[d + 1] <= reach) return 0;
  }
  return 1;
}

//@ tw_memory
typedef struct {
  __UINTPTR_TYPE__ begin, end;
} tw_memory;

//@ tw_memory_of
static inline tw_memory tw_memory_of(const void *array, __UINTPTR_TYPE__ element_bytes,
                                     tw_index first, tw_index last) {
  const tw_memory memory = {(__UINTPTR_TYPE__)array + element_bytes * (__UINTPTR_TYPE__)first,
                            (__UINTPTR_TYPE__)array + element_bytes * ((__UINTPTR_TYPE__)last + 1)};
  return memory;
}

//@ tw_overlap
static inline int tw_overlap(tw_memory a, tw_memory b) {
  return a.begin < b.end && b.begin < a.end && a.begin != a.end && b.begin != b.end;
}

//@ tw_reserve
/* Where a buffer that starts at `offset` ends, with a cache line to spare. Saturates. */
static inline tw_index tw_reserve(tw_index offset, int rank, const tw_index *factors) {
  if (tw_volume(rank, factors) > 1e13) return 1LL << 46;
  return offset + ((tw_index)tw_volume(rank, factors) + 127) / 64 * 64;
}

//@ tw_aligned
static inline char *tw_aligned(void *allocation) {
  return (char *)allocation + (64 - (__UINTPTR_TYPE__)allocation % 64) % 64;
}

//@ tw_to_boundary
/* How many elements lie between `address` and the start of the next whole vector. */
static inline tw_index tw_to_boundary(const void *address, int lanes, int element_bytes) {
  return (tw_index)((0 - (__UINTPTR_TYPE__)address) / (unsigned)element_bytes % (unsigned)lanes);
}

//@ tw_beside
/* The address of an element that may lie outside its array. */
static inline const void *tw_beside(const void *array, tw_index element, __UINTPTR_TYPE__ bytes) {
  return (const void *)((__UINTPTR_TYPE__)array + (__UINTPTR_TYPE__)element * bytes);
}

//@ tw_prefetch_load
static inline void tw_prefetch_load(const void *base, tw_index bytes_ahead) {
  __builtin_prefetch(tw_beside(base, bytes_ahead, 1), 0);
}

//@ tw_prefetch_store
static inline void tw_prefetch_store(const void *base, tw_index bytes_ahead) {
  __builtin_prefetch(tw_beside(base, bytes_ahead, 1), 1);
}

//@ tw_opaque
/* Keeps Clang from working out the value again in each step of a loop. */
static inline tw_index tw_opaque(tw_index value) {
#ifdef __clang__
  const volatile tw_index hidden = value;
  return hidden;
#else
  return value;
#endif
}

//@ tw_max_threads
#ifdef _OPENMP
extern int omp_get_max_threads(void);
extern int omp_in_parallel(void);
static inline int tw_max_threads(void) { return omp_in_parallel() ? 1 : omp_get_max_threads(); }
#else
static inline int tw_max_threads(void) { return 1; }
#endif

//@ tw_thread
#ifdef _OPENMP
extern int omp_get_thread_num(void);
static inline int tw_thread(void) { return omp_get_thread_num(); }
#else
static inline int tw_thread(void) { return 0; }
#endif

//@ tw_threads_for
/* As many of `threads` as get at least `grain` of the work each. */
static inline int tw_threads_for(int threads, double work, double grain) {
  return work >= grain * threads ? threads : (int)tw_max((tw_index)(work / grain), 1);
}

//@ TW_UNROLL
#ifdef __clang__
#define TW_UNROLL _Pragma("unroll")
#else
#define TW_UNROLL _Pragma("GCC unroll 64")
#endif

//@ TW_FOUR_TIMES
#define TW_FOUR_TIMES _Pragma("GCC unroll 4")

//@ TW_ENTRY
/* gcc would build all tiles once more for a call with constant arguments. */
#ifdef __clang__
#define TW_ENTRY static __attribute__((__unused__))
#else
#define TW_ENTRY static __attribute__((__unused__, __noclone__, __noinline__))
#endif

//@ TW_FUNCTION
#define TW_FUNCTION static __attribute__((__unused__)) TW_TARGET

//@ TW_POWER
/* Clang computes these powers of the source without libm, but would not under the tiles' pragmas. */
#if defined(__clang__) && defined(__OPTIMIZE__)
#define TW_POWER(function, x, y) \
  (!__builtin_constant_p(y) ? function(x, y) : (y) == 2 ? (x) * (x) : (y) == -1 ? 1 / (x) : function(x, y))
#else
#define TW_POWER(function, x, y) function(x, y)
#endif

//@ TW_INLINE
#define TW_INLINE static inline __attribute__((__always_inline__, __unused__)) TW_TARGET
