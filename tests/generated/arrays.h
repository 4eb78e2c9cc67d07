/* The memory of the arrays that a generated C program takes. */
#pragma once

#include <stddef.h>

/* Sanitizers would spend most of their time on the data. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined", "thread")))

/* The source runs with recorded.c, which notes in the file `footprints` what it touches. Tiled code
 * runs with guarded.c, which reads that file and allows no more. */
struct footprint {
  size_t begin, end; /* Around all bytes that are touched. */
  /* In the file, a flag follows for each of them that says whether it is stored. */
};

/* Arrays are opened, filled and then guarded one by one, and all closed in that order. */
char* open_array(int number, size_t bytes, int at_page_end);
void guard_array(int number);
void close_array(int number);
void free_array(int number);
