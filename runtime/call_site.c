//@ tw_extent
static inline tw_index tw_extent(__SIZE_TYPE__ row_bytes, __SIZE_TYPE__ element_bytes) {
  return element_bytes == 0 ? 0 : (tw_index)(row_bytes / element_bytes);
}

//@ tw_address
typedef __UINTPTR_TYPE__ __attribute__((__may_alias__)) tw_address;

//@ TW_PIN
/* The tiles were made for one meaning of each macro and type, and build with no other. */
#define TW_PIN(holds, what) \
  __extension__ _Static_assert(holds, what " has changed: run tilewright again")

//@ TW_TEXT
#define TW_TEXT(...) #__VA_ARGS__

//@ TW_PIN_MACRO
#define TW_PIN_MACRO(use, ...) \
  TW_PIN(__builtin_strcmp(TW_TEXT(use), TW_TEXT(__VA_ARGS__)) == 0, #use)

//@ TW_PIN_TYPE
#define TW_PIN_TYPE(type, expected) TW_PIN(__builtin_types_compatible_p(type, expected), #type)

//@ TW_PIN_ROW
#define TW_PIN_ROW(row) \
  TW_PIN(!__builtin_types_compatible_p(__typeof__(row), __typeof__(&row[0])), #row)

//@ TW_PIN_POINTER
#define TW_PIN_POINTER(row) \
  TW_PIN(__builtin_types_compatible_p(__typeof__(row), __typeof__(&row[0])), #row)

//@ TW_PIN_MEMBER
#define TW_PIN_MEMBER(record, member, offset, size) \
  TW_PIN(__builtin_offsetof(__typeof__(record), member) == offset && sizeof record == size, #record)

//@ TW_PIN_VALUE
#define TW_PIN_VALUE(value, expected) TW_PIN((value) == (expected), #value)
