//@ tw_reach
/* The subscripts that a gather reads, and about how many. */
typedef struct {
  tw_index least, most, count;
} tw_reach;

//@ tw_no_reach
static inline tw_reach tw_no_reach(void) {
  const tw_reach none = {1LL << 62, -(1LL << 62), 0};
  return none;
}

//@ tw_reach_to
static inline void tw_reach_to(tw_reach *reach, tw_index at) {
  reach->least = tw_min(reach->least, at), reach->most = tw_max(reach->most, at), reach->count++;
}

//@ tw_is_dense
/* A pass over all that lies between its ends then costs no more than the gather. */
static inline int tw_is_dense(tw_reach reach) {
  return reach.count > 0 && reach.most - reach.least < 4 * reach.count;
}

//@ tw_memory_in
static inline tw_memory tw_memory_in(const void *array, __UINTPTR_TYPE__ element_bytes, tw_reach reach) {
  return reach.count == 0 ? tw_memory_of(array, element_bytes, 0, -1)
                          : tw_memory_of(array, element_bytes, reach.least, reach.most);
}

//@ tw_rows
/* The memory behind tables of row pointers. */
typedef struct {
  tw_memory memory;
  int is_written;
} tw_row;

typedef struct {
  tw_row *all;
  tw_index count, room;
  int is_unsafe;
} tw_rows;

//@ tw_add_row
static inline void tw_add_row(tw_rows *rows, tw_memory memory, int is_written) {
  const tw_row row = {memory, is_written};
  if (rows->is_unsafe || memory.begin >= memory.end) return;
  if (rows->count == rows->room) {
    rows->room = 2 * rows->room + 1024;
    void *const larger = tw_allocate(rows->all, (__SIZE_TYPE__)rows->room * sizeof row);
    rows->is_unsafe = !larger;
    if (!larger) return;
    rows->all = (tw_row *)larger;
  }
  rows->all[rows->count++] = row;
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
  tw_row *const spare = (tw_row *)tw_allocate(0, (__SIZE_TYPE__)(rows->count + 1) * sizeof *spare);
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

//@ tw_term
/* Stands for each of 0, stride, ..., most * stride. */
typedef struct {
  tw_index stride, most;
} tw_term;

//@ tw_has_sum
/* Tells whether the terms, largest stride first, can add up to between `goal - slack` and `goal`.
   Says yes where it runs out of tries. */
static __attribute__((__noinline__, __unused__)) int tw_has_sum(
    const tw_term *terms, int count, tw_index goal, tw_index slack, tw_index *tries) {
  tw_index reach = slack, divisor = 0;
  for (int n = 0; n < count; n++) reach += terms[n].stride * terms[n].most;
  if (goal < 0 || goal > reach) return 0;
  if (count == 0 || --*tries < 0) return 1;
  /* The first terms give multiples of their common divisor, and the others must give the rest. */
  tw_index others = reach;
  for (int n = 0; n < count; n++) {
    for (tw_index next = terms[n].stride; next != 0;) {
      const tw_index remainder = divisor % next;
      divisor = next;
      next = remainder;
    }
    others -= terms[n].stride * terms[n].most;
    if (goal % divisor > others) return 0;
  }
  const tw_index stride = terms[0].stride, most = terms[0].most;
  for (tw_index times = tw_min(goal / stride, most);
       times >= 0 && goal - times * stride <= reach - stride * most; times--)
    if (tw_has_sum(terms + 1, count - 1, goal - times * stride, slack, tries)) return 1;
  return 0;
}

//@ tw_share_bytes
/* Tells whether two tensors whose memories overlap may share a byte. `layout` holds the extent and
   the stride in bytes of each dimension of both, and `terms` has room for as many. */
static __attribute__((__noinline__, __unused__)) int tw_share_bytes(
    tw_memory a, tw_memory b, tw_index element_bytes_of_both, tw_term *terms, int length,
    const tw_index *layout) {
  int count = 0;
  tw_index tries = 4096;
  for (int d = 0; d < length; d += 2) {
    const tw_term term = {layout[d + 1], layout[d] - 1};
    if (term.most < 0) return 0;
    if (term.most == 0 || term.stride == 0) continue;
    tries += 4 * term.most;
    int at = count++;
    for (; at > 0 && terms[at - 1].stride < term.stride; at--) terms[at] = terms[at - 1];
    terms[at] = term;
  }
  /* A term takes in a larger one whose gaps it fills. */
  for (int n = count - 1; n > 0; n--) {
    const tw_index ratio = terms[n - 1].stride / terms[n].stride;
    if (terms[n - 1].stride % terms[n].stride != 0 || ratio > terms[n].most + 1) continue;
    terms[n].most += ratio * terms[n - 1].most;
    for (int later = n; later < count; later++) terms[later - 1] = terms[later];
    count--;
  }
  /* A byte that lies so far past a's first, and so far before b's last, is in both. */
  tries = tw_min(tries, 1 << 22);
  return tw_has_sum(terms, count, (tw_index)(b.end - 1 - a.begin), element_bytes_of_both - 2,
                    &tries);
}

//@ TW_SHARE
#define TW_SHARE(a, b, element_bytes_of_both, dimensions, layout) \
  (tw_overlap(a, b) &&                                            \
   tw_share_bytes(a, b, element_bytes_of_both, (tw_term[dimensions]){{0, 0}}, layout))
