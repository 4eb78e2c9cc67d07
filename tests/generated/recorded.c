/* Notes each byte that the source touches. It takes the place of ThreadSanitizer's library. */
#include <stdio.h>
#include <stdlib.h>

#include "arrays.h"

static struct {
  char *memory, *is_stored;
  size_t bytes;
  struct footprint touched;
} arrays[16];

UNCHECKED static void note(const void *address, size_t bytes, int stores) {
  for (int number = 0; arrays[number].bytes != 0 && bytes != 0; number++) {
    const size_t at = (size_t)address - (size_t)arrays[number].memory;
    struct footprint *touched = &arrays[number].touched;
    if (at >= arrays[number].bytes) continue;
    if (touched->end == 0 || at < touched->begin) touched->begin = at;
    if (at + bytes > touched->end) touched->end = at + bytes;
    for (size_t byte = 0; stores && byte < bytes; byte++) arrays[number].is_stored[at + byte] = 1;
  }
}

#define HOOKS(bytes)                                                            \
  UNCHECKED void __tsan_read##bytes(void *address) { note(address, bytes, 0); } \
  UNCHECKED void __tsan_write##bytes(void *address) { note(address, bytes, 1); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
UNCHECKED void __tsan_read_range(void *address, size_t bytes) { note(address, bytes, 0); }
UNCHECKED void __tsan_write_range(void *address, size_t bytes) { note(address, bytes, 1); }
UNCHECKED void __tsan_init(void) {}

void *__real_memset(void *to, int value, size_t bytes);
void *__real_memcpy(void *to, const void *from, size_t bytes);
void *__real_memmove(void *to, const void *from, size_t bytes);

UNCHECKED void *__wrap_memset(void *to, int value, size_t bytes) {
  note(to, bytes, 1);
  return __real_memset(to, value, bytes);
}

UNCHECKED void *__wrap_memcpy(void *to, const void *from, size_t bytes) {
  note(from, bytes, 0), note(to, bytes, 1);
  return __real_memcpy(to, from, bytes);
}

UNCHECKED void *__wrap_memmove(void *to, const void *from, size_t bytes) {
  note(from, bytes, 0), note(to, bytes, 1);
  return __real_memmove(to, from, bytes);
}

UNCHECKED char *open_array(int number, size_t bytes, int at_page_end) {
  (void)at_page_end;
  arrays[number].bytes = bytes;
  arrays[number].touched.begin = arrays[number].touched.end = 0;
  arrays[number].is_stored = calloc(bytes + 16, 1);
  return arrays[number].memory = malloc(bytes);
}

UNCHECKED void guard_array(int number) { (void)number; }

UNCHECKED void close_array(int number) {
  static FILE *file;
  const struct footprint *touched = &arrays[number].touched;
  if (file == NULL) file = fopen("footprints", "wb");
  fwrite(touched, sizeof *touched, 1, file);
  fwrite(arrays[number].is_stored + touched->begin, 1, touched->end - touched->begin, file);
  arrays[number].bytes = 0;
}

UNCHECKED void free_array(int number) { free(arrays[number].memory), free(arrays[number].is_stored); }
