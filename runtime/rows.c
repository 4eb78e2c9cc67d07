//@ tw_rows
/* The memory behind tables of row pointers. */
typedef struct {
  tw_memory memory;
  int is_written;
} tw_row;

typedef struct {
  tw_row *all;
  tw_index count, room;
  int is_unsafe, has_written;
} tw_rows;

//@ tw_add_row
static inline void tw_add_row(tw_rows *rows, tw_memory memory, int is_written) {
  const tw_row row = {memory, is_written};
  if (rows->is_unsafe || memory.begin >= memory.end) return;
  if (rows->count == rows->room) {
    rows->room = 2 * rows->room + 1024;
    void *const larger = __builtin_realloc(rows->all, (__SIZE_TYPE__)rows->room * sizeof row);
    rows->is_unsafe = !larger;
    if (!larger) return;
    rows->all = (tw_row *)larger;
  }
  rows->all[rows->count++] = row;
  rows->has_written |= is_written;
}

//@ tw_test_rows
static inline void tw_test_rows(tw_rows *rows, tw_memory array, int is_written) {
  for (tw_index n = 0; n < rows->count; n++)
    if ((is_written || rows->all[n].is_written) && tw_overlap(array, rows->all[n].memory))
      rows->is_unsafe = 1;
}

//@ tw_sort_rows
/* Merges ascending runs, of which rows from one allocator make few. Gives the array with the result. */
static inline tw_row *tw_sort_rows(tw_row *from, tw_row *to, tw_index count) {
  for (tw_index runs = 2; runs > 1;) {
    runs = 0;
    for (tw_index out = 0; out < count; runs++) {
      tw_index ends[2], at = out;
      for (int run = 0; run < 2; run++) {
        if (at < count) at++;
        while (at < count && from[at - 1].memory.begin <= from[at].memory.begin) at++;
        ends[run] = at;
      }
      for (tw_index a = out, b = ends[0]; out < ends[1]; out++) {
        const int takes_a =
            b == ends[1] || (a < ends[0] && from[a].memory.begin <= from[b].memory.begin);
        to[out] = from[takes_a ? a++ : b++];
      }
    }
    tw_row *const merged = to;
    to = from;
    from = merged;
  }
  return from;
}

//@ tw_rows_overlap
/* Tells whether a row that is written shares a byte with anything else, and frees the list. */
static inline int tw_rows_overlap(tw_rows *rows) {
  if (!rows->has_written) rows->count = 0;
  tw_row *const spare = (tw_row *)__builtin_malloc((__SIZE_TYPE__)(rows->count + 1) * sizeof *spare);
  int overlap = rows->is_unsafe || !spare;
  const tw_row *const sorted = overlap ? spare : tw_sort_rows(rows->all, spare, rows->count);
  __UINTPTR_TYPE__ end_of_any = 0, end_of_written = 0;
  for (tw_index n = 0; !overlap && n < rows->count; n++) {
    const tw_memory row = sorted[n].memory;
    overlap = row.begin < (sorted[n].is_written ? end_of_any : end_of_written);
    if (row.end > end_of_any) end_of_any = row.end;
    if (sorted[n].is_written) end_of_written = row.end;
  }
  __builtin_free(spare);
  __builtin_free(rows->all);
  return overlap;
}
