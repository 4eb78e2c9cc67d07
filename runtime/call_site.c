//@ TW_HAS_TILES
/* The tiles were made for one kind of machine and compiler. With any other, the original loops run. */
#if TW_IS_KNOWN_SYSTEM && (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 9)) && \
    __STDC_HOSTED__ && (__FLT_EVAL_METHOD__ == 0 || __FLT_EVAL_METHOD__ == 16) && \
    ((defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L) || (defined(__cplusplus) && __cplusplus >= 201103L))
#define TW_HAS_TILES 1
#else
#define TW_HAS_TILES 0
#endif

//@ TW_QUIET
/* The build may take for errors what only the user's own code is meant to avoid. */
#define TW_PRAGMA(text) _Pragma(#text)
#define TW_IGNORE(warning) TW_PRAGMA(GCC diagnostic ignored warning)
#ifdef __clang__
/* Under -fpack-struct, Clang would leave atomic members to a library. */
#define TW_QUIET TW_IGNORE("-Weverything") TW_PRAGMA(pack(push, 16))
#define TW_RESUME TW_PRAGMA(pack(pop))
#else
#define TW_RESUME
#ifdef __cplusplus
#define TW_OF_LANGUAGE                                                                              \
  TW_IGNORE("-Wnarrowing") TW_IGNORE("-Wold-style-cast") TW_IGNORE("-Wpedantic")                    \
  TW_IGNORE("-Wuseless-cast") TW_IGNORE("-Wzero-as-null-pointer-constant")                          \
  TW_IGNORE("-Wunused-parameter") TW_IGNORE("-Wmissing-field-initializers") TW_IGNORE("-Wvolatile") \
  TW_IGNORE("-Winvalid-offsetof") TW_IGNORE("-Wconditionally-supported") TW_IGNORE("-Wdeprecated-declarations")
#else
#define TW_OF_LANGUAGE \
  TW_IGNORE("-Wbad-function-cast") TW_IGNORE("-Wc++-compat") TW_IGNORE("-Wdeclaration-after-statement")
#endif
#define TW_QUIET                                                                                    \
  TW_IGNORE("-Waggregate-return") TW_IGNORE("-Warith-conversion") TW_OF_LANGUAGE                    \
  TW_IGNORE("-Wcast-align") TW_IGNORE("-Wcast-qual") TW_IGNORE("-Wconversion")                      \
  TW_IGNORE("-Wdouble-promotion")                                                                   \
  TW_IGNORE("-Wduplicated-branches") TW_IGNORE("-Wfloat-conversion") TW_IGNORE("-Wfloat-equal")     \
  TW_IGNORE("-Winline") TW_IGNORE("-Wlogical-op") TW_IGNORE("-Wnull-dereference")                   \
  TW_IGNORE("-Wpadded") TW_IGNORE("-Wshadow") TW_IGNORE("-Wsign-conversion")                        \
  TW_IGNORE("-Wstack-protector") TW_IGNORE("-Wstrict-overflow") TW_IGNORE("-Wvla")                  \
  TW_IGNORE("-Wunused-macros") TW_IGNORE("-Wtype-limits") TW_IGNORE("-Wtautological-compare")       \
  TW_IGNORE("-Wbool-compare")
#endif

//@ TW_GLUE
/* In C++, such a function takes the addresses of a region's variables. A tag names an instantiation. */
#define TW_GLUE static inline __attribute__((__always_inline__, __unused__)) int
struct tw_any_tag {};
template <class...> struct tw_tag : tw_any_tag {};
template <long long> struct tw_number;
template <class T> static inline __attribute__((__always_inline__)) const void *tw_address_of(T &object) {
  return (const void *)__builtin_addressof(object);
}

//@ TW_ASSERT_PREMISES
/* The end of the file tests the classes and constants that the tiles were made for. */
namespace {
inline bool tw_has_constants();
inline bool tw_has_premises();
template <bool holds> struct tw_constants { friend bool tw_has_constants() { return holds; } };
}
#define TW_ASSERT_PREMISES() tw_has_premises()

//@ tw_has_even_rows
/* True where `count` rows, of which the last has these two pointers, are equally long. */
static inline int tw_has_even_rows(const void *start, const void *end, __SIZE_TYPE__ apart,
                                   tw_index count) {
  const tw_address length = *(const tw_address *)end - *(const tw_address *)start;
  for (; count > 1; count--) {
    start = (const char *)start - apart, end = (const char *)end - apart;
    if (*(const tw_address *)end - *(const tw_address *)start != length) return 0;
  }
  return 1;
}

//@ TW_WITH_COPY
/* A call that had the variable's own address would slow the original loops down. */
#define TW_WITH_COPY(variable, copy, call) __extension__({                          \
    __auto_type copy = variable;                                                    \
    const __auto_type tw_before_##copy = copy;                                      \
    const int tw_status_with_##copy = call;                                         \
    if (__builtin_memcmp(&copy, &tw_before_##copy, sizeof copy)) variable = copy;   \
    tw_status_with_##copy;                                                          \
  })

//@ tw_extent
static inline tw_index tw_extent(__SIZE_TYPE__ row_bytes, __SIZE_TYPE__ element_bytes) {
  return element_bytes == 0 ? 0 : (tw_index)(row_bytes / element_bytes);
}

//@ tw_address
typedef __UINTPTR_TYPE__ __attribute__((__may_alias__)) tw_address;

//@ TW_ASSERT
/* The tiles were made for one meaning of each macro and type. The compiler folds these tests. */
#define TW_ASSERT(holds) (int)(holds)

//@ TW_TEXT
#define TW_TEXT(...) #__VA_ARGS__

//@ TW_ASSERT_MACRO
#define TW_ASSERT_MACRO(use, ...) TW_ASSERT(__builtin_strcmp(TW_TEXT(use), TW_TEXT(__VA_ARGS__)) == 0)

//@ TW_ASSERT_TYPE
#define TW_ASSERT_TYPE(what, expected) TW_ASSERT(__builtin_types_compatible_p(__typeof__(what), expected))

//@ TW_ASSERT_POINTER
#define TW_ASSERT_POINTER(row) TW_ASSERT(__builtin_types_compatible_p(__typeof__(row), __typeof__(&row[0])))

//@ TW_ASSERT_ROW
#define TW_ASSERT_ROW(row) !TW_ASSERT_POINTER(row)

//@ TW_ASSERT_MEMBER
#define TW_ASSERT_MEMBER(record, member, offset, size) \
  TW_ASSERT(__builtin_offsetof(__typeof__(record), member) == offset && sizeof record == size)

//@ TW_ASSERT_VALUE
#define TW_ASSERT_VALUE(value, expected) TW_ASSERT((value) == (expected))

//@ TW_ASSERT_BYTE_ORDER
/* A flag of gcc's turns the bytes of all structs around. */
static inline int tw_has_plain_structs(void) {
  const struct { short member; } probe[1] = {{1}};
  unsigned char first;
  __builtin_memcpy(&first, (const void *)(__UINTPTR_TYPE__)probe, 1);
  return first;
}
#define TW_ASSERT_BYTE_ORDER() tw_has_plain_structs()

//@ TW_ASSERT_NO_OPTIONS
/* Only gcc may see that a function has options of its own. */
#ifdef __clang__
#define TW_ASSERT_NO_OPTIONS(function) 1
#else
#define TW_ASSERT_NO_OPTIONS(function) TW_ASSERT(!__builtin_has_attribute(function, __optimize__))
#endif

//@ TW_ASSERT_NO_WRAP
/* Under -fwrapv, x + 1 may be less than x. Clang shows that only where it optimizes. */
static inline int tw_never_wraps(void) {
#ifdef __clang__
#if !defined(__OPTIMIZE__) || __has_feature(undefined_behavior_sanitizer)
  return 1;
#endif
#endif
  static const volatile int unknown = 0;
  const int x = unknown;
  return __builtin_constant_p(x + 1 > x);
}
#define TW_ASSERT_NO_WRAP() tw_never_wraps()

//@ TW_ASSERT_REAL_INTEGERS
/* Older versions of Clang give an integer an imaginary part before they add it. */
static inline int tw_has_real_integers(void) {
  _Complex float sum;
  __real__ sum = 1, __imag__ sum = -0.0f;
  sum = sum + 1;
  return __builtin_copysignf(1, __imag__ sum) < 0;
}
#define TW_ASSERT_REAL_INTEGERS() tw_has_real_integers()

//@ TW_ASSERT_HALF_OPERANDS
/* Whether a result of _Float16 keeps more bits on its way to the next operation. */
static inline int tw_half_operands_have_excess(void) {
  __extension__ _Float16 large = 2048, one = 1, sum = large + one + one;
  return sum > large;
}
#define TW_ASSERT_HALF_OPERANDS(excess) TW_ASSERT(tw_half_operands_have_excess() == excess)

//@ TW_ASSERT_HALF_CASTS
/* Whether a result of _Float16 keeps more bits on its way to a float. */
static inline int tw_half_casts_have_excess(void) {
  __extension__ _Float16 large = 2048, one = 1;
  const float sum = large + one;
  return sum > 2048;
}
#define TW_ASSERT_HALF_CASTS(excess) TW_ASSERT(tw_half_casts_have_excess() == excess)

//@ TW_ASSERT_OPTIMIZED
#ifdef __OPTIMIZE__
#define TW_ASSERT_OPTIMIZED() 1
#else
#define TW_ASSERT_OPTIMIZED() 0
#endif

//@ TW_ASSERT_EXACT_MATH
#if defined(__clang__) || __GCC_IEC_559 > 0 || (defined(__STRICT_ANSI__) && !defined(__FAST_MATH__))
#define TW_ASSERT_EXACT_MATH() 1
#else
#define TW_ASSERT_EXACT_MATH() 0
#endif

//@ TW_IS_QUIET
/* A call that is made ahead of the loops must neither trap nor report an error. */
#define TW_IS_QUIET(call) (!tw_has_traps() && __extension__({         \
    volatile int *const tw_code = tw_errno();                         \
    const int tw_old_code = *tw_code;                                 \
    volatile double tw_value = (*tw_code = 0, (double)(call));        \
    const int tw_new_code = *tw_code;                                 \
    *tw_code = tw_old_code, (void)tw_value;                           \
    tw_new_code == 0;                                                 \
  }))
