/* Puts what the source touches against pages that fault, and has a second thread read all that the
 * source does not store. ThreadSanitizer then reports any store to that. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arrays.h"

static struct array {
  char *mapping, *memory, *is_stored;
  size_t mapped_bytes;
  struct footprint touched;
  pthread_t reader;
} arrays[16];

/* Without a file of footprints, the program may touch all of each array. */
char *open_array(int number, size_t bytes, int at_page_end) {
  static FILE *file;
  const size_t page = (size_t)getpagesize();
  struct array *own = &arrays[number];
  if (file == NULL) file = fopen("footprints", "rb");
  own->touched = (struct footprint){0, bytes};
  if (file != NULL && fread(&own->touched, sizeof own->touched, 1, file) != 1) abort();
  const size_t length = own->touched.end - own->touched.begin;
  own->is_stored = memset(malloc(length + 1), 1, length);
  if (file != NULL && fread(own->is_stored, 1, length, file) != length) abort();
  own->mapped_bytes = (bytes / page + 4) * page;
  own->mapping = mmap(NULL, own->mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  /* An array that is seen as two types keeps the alignment of both. */
  const size_t edge = at_page_end ? (own->touched.end + 7) / 8 * 8 : own->touched.begin / 8 * 8;
  return own->memory = own->mapping + 2 * page - edge % page;
}

static void *read_the_rest(void *array) {
  const struct array *own = array;
  for (size_t at = own->touched.begin; at < own->touched.end; at++) {
    if (!own->is_stored[at - own->touched.begin]) (void)((volatile char *)own->memory)[at];
  }
  return NULL;
}

void guard_array(int number) {
  const size_t page = (size_t)getpagesize();
  struct array *own = &arrays[number];
  const size_t offset = (size_t)(own->memory - own->mapping);
  const size_t first = (offset + own->touched.begin) / page * page;
  const size_t end = own->touched.end == 0 ? first : (offset + own->touched.end + page - 1) / page * page;
  const int is_stored = memchr(own->is_stored, 1, own->touched.end - own->touched.begin) != NULL;
  mprotect(own->mapping, own->mapped_bytes, PROT_NONE);
  mprotect(own->mapping + first, end - first, is_stored ? PROT_READ | PROT_WRITE : PROT_READ);
  if (pthread_create(&own->reader, NULL, read_the_rest, own) != 0) abort();
}

void close_array(int number) {
  pthread_join(arrays[number].reader, NULL);
  mprotect(arrays[number].mapping, arrays[number].mapped_bytes, PROT_READ);
}

void free_array(int number) {
  munmap(arrays[number].mapping, arrays[number].mapped_bytes);
  free(arrays[number].is_stored);
}
