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

//@ tw_holds_errno
static inline int tw_holds_errno(tw_memory memory) {
  return tw_overlap(memory, tw_memory_of(tw_errno(), sizeof(int), 0, 0));
}

//@ tw_reserve
/* Where a buffer that starts at `offset` ends, with a cache line to spare. Saturates. */
static inline tw_index tw_reserve(tw_index offset, int rank, const tw_index *factors) {
  if (tw_volume(rank, factors) > 1e13) return 1LL << 46;
  return offset + ((tw_index)tw_volume(rank, factors) + 127) / 64 * 64;
}

//@ tw_aligned
static inline char *tw_aligned(void *allocation) {
  if (!allocation) return 0;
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

//@ TW_UNROLL
#ifdef __clang__
#define TW_UNROLL _Pragma("unroll")
#else
#define TW_UNROLL _Pragma("GCC unroll 64")
#endif

//@ TW_ROLLED
#define TW_ROLLED _Pragma("GCC unroll 1")

//@ TW_TIMES
#define TW_PRAGMA(text) _Pragma(#text)
#define TW_TIMES(count) TW_PRAGMA(GCC unroll count)

//@ TW_ENTRY
/* Built just once. For constant arguments, gcc would make copies, or fold calls in some tiles. */
#ifdef __clang__
#define TW_ENTRY static __attribute__((__unused__, __noinline__))
#else
#define TW_ENTRY static __attribute__((__unused__, __noipa__))
#endif

//@ TW_FRONT
/* Not forced inline, which gcc refuses where the caller has other target options. */
#define TW_FRONT static inline __attribute__((__unused__))

//@ TW_FUNCTION
#define TW_FUNCTION static __attribute__((__unused__)) TW_TARGET

//@ TW_KEEP_LOOPS
/* Knowing that nothing overlaps, gcc would swap the loops, and lose its dot product instructions. */
#define TW_KEEP_LOOPS __asm__ __volatile__("")

//@ TW_TOUCHES_MEMORY
/* gcc 12 may count a loop's addresses from null, take the function for one without effect, and drop its call.
   And where a short loop has stores a constant apart, it may write back the elements between them, which can be another thread's. */
#ifdef __clang__
#define TW_TOUCHES_MEMORY (void)0
#else
#define TW_TOUCHES_MEMORY __asm__ __volatile__("" ::: "memory")
#endif

//@ TW_END_MASKS
/* gcc 12 may unroll the loop above, vectorize the next one, and give its loads the wrong masks. */
#ifdef __clang__
#define TW_END_MASKS (void)0
#else
#define TW_END_MASKS __asm__ __volatile__("")
#endif

//@ tw_double_again
/* gcc 12 may put two casts from double to float and back into a vector, and then drop them both. */
TW_SCALAR double tw_double_again(float value) {
#ifdef __clang__
  return value;
#else
  return __builtin_copysign(__builtin_fabs(value), value);
#endif
}

//@ TW_KEEP_SCALAR
/* This loop is too short for the compiler's vectors to repay their code. */
#define TW_KEEP_SCALAR __asm__ __volatile__("")

//@ TW_PLAIN_FUNCTION
/* One copy of loops that the compiler may vectorize and fuse as it does the source's. */
#ifdef __clang__
#define TW_PLAIN_FUNCTION static __attribute__((__unused__, __noinline__)) TW_PLAIN_TARGET
#else
#define TW_PLAIN_FUNCTION static __attribute__((__unused__, __noclone__, __noinline__)) TW_PLAIN_TARGET
#endif

//@ TW_SCALAR
/* It states no instruction set, and so suits any caller. */
#define TW_SCALAR static inline __attribute__((__always_inline__, __unused__))

//@ TW_INLINE
#define TW_INLINE static inline __attribute__((__always_inline__, __unused__)) TW_TARGET
