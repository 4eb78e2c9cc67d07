//@ tw_index
typedef long long tw_index;

//@ tw_min
static inline tw_index tw_min(tw_index a, tw_index b) { return a < b ? a : b; }

//@ tw_max
static inline tw_index tw_max(tw_index a, tw_index b) { return a > b ? a : b; }

//@ tw_floor_div
static inline tw_index tw_floor_div(tw_index a, tw_index b) { return a / b - (a % b < 0); }

//@ tw_ceil_div
static inline tw_index tw_ceil_div(tw_index a, tw_index b) { return a / b + (a % b > 0); }

//@ tw_mod
static inline tw_index tw_mod(tw_index a, tw_index b) { return a - tw_floor_div(a, b) * b; }

//@ tw_gate
static inline tw_index tw_gate(tw_index test, tw_index value) { return test >= 0 ? value : 0; }

//@ tw_items
#ifdef __cplusplus
template <int count> static inline const tw_index *tw_items(const tw_index (&items)[count]) { return items; }
#endif

//@ TW_LIST
#ifdef __cplusplus
#define TW_LIST(...) (int)(sizeof((tw_index[]){__VA_ARGS__}) / sizeof(tw_index)), tw_items({__VA_ARGS__})
#else
#define TW_LIST(...) \
  (int)(sizeof((tw_index[]){__VA_ARGS__}) / sizeof(tw_index)), (tw_index[]){__VA_ARGS__}
#endif

//@ tw_volume
static inline double tw_volume(int rank, const tw_index *extents) {
  double volume = 1;
  for (int d = 0; d < rank; d++) volume *= (double)tw_max(extents[d], 0);
  return volume;
}

//@ tw_sample
/* One coordinate of the nth point of a sample that follows no pattern of the data. */
static inline tw_index tw_sample(tw_index n, int axis, tw_index begin, tw_index end) {
  unsigned long long bits = (unsigned long long)((16 * n + axis + 1) * 0x9E3779B1LL & 0xFFFFFFFF);
  bits = (bits ^ bits >> 15) * 0x85EBCA6BULL >> 12 & 0xFFFFF;
  return begin + (tw_index)bits * (end - begin) / 0x100000;
}

//@ tw_tiles
/* Cuts [begin, end) into `count` tiles of `step`, of which the first `longer` get one more unit. */
typedef struct {
  tw_index begin, end, count, step, longer, unit;
} tw_tiles;

//@ tw_start
static inline tw_index tw_start(tw_tiles tiles, tw_index n) {
  return tw_min(tiles.begin + n * tiles.step + tw_min(n, tiles.longer) * tiles.unit, tiles.end);
}

//@ tw_fixed
/* Tiles of `size`, then the remainder. */
static inline tw_tiles tw_fixed(tw_index begin, tw_index end, tw_index size) {
  const tw_tiles tiles = {begin, end, tw_ceil_div(tw_max(end - begin, 0), size), size, 0, 1};
  return tiles;
}

//@ tw_counted
/* At most `count` near-equal tiles, each but the last a multiple of `unit`. */
static inline tw_tiles tw_counted(tw_index begin, tw_index end, tw_index count, tw_index unit) {
  const tw_index units = tw_ceil_div(tw_max(end - begin, 0), unit);
  tw_tiles tiles = {begin, end, tw_min(count, units), units * unit, 0, unit};
  if (tiles.count > 1) {
    tiles.step = units / tiles.count * unit;
    tiles.longer = units % tiles.count;
  }
  return tiles;
}

//@ tw_even
/* The fewest near-equal tiles of at most `size`, rounded up to a multiple of `unit`. */
static inline tw_tiles tw_even(tw_index begin, tw_index end, tw_index size, tw_index unit) {
  const tw_index count = tw_ceil_div(tw_max(end - begin, 0), tw_ceil_div(size, unit) * unit);
  return tw_counted(begin, end, count, unit);
}

//@ tw_descending
/* Tiles of `size`, of which there are `longer`, then one for each bit of the remainder. */
static inline tw_tiles tw_descending(tw_index begin, tw_index end, tw_index size) {
  const tw_index extent = tw_max(end - begin, 0);
  const int bits = __builtin_popcountll((unsigned long long)(extent % size));
  const tw_tiles tiles = {begin, end, extent / size + bits, size, extent / size, 1};
  return tiles;
}

//@ tw_descending_start
static inline tw_index tw_descending_start(tw_tiles tiles, tw_index n) {
  tw_index start = tiles.begin + tw_min(n, tiles.longer) * tiles.step;
  for (; n > tiles.longer; n--)
    start += 1LL << (63 - __builtin_clzll((unsigned long long)(tiles.end - start)));
  return start;
}

//@ tw_count_rows
static inline tw_index tw_count_rows(int rank, const tw_index *first, const tw_index *end) {
  tw_index count = 1;
  for (int d = 0; d < rank; d++) count *= tw_max(end[d] - first[d], 0);
  return count;
}

//@ tw_take_rows
/* Lists `count` points of a box from `next` on, and moves that past them. */
static inline void tw_take_rows(tw_index *rows, tw_index count, int rank, tw_index *next,
                                const tw_index *first, const tw_index *end) {
  for (tw_index row = 0; row < count; row++) {
    for (int d = 0; d < rank; d++) rows[row * rank + d] = next[d];
    for (int d = rank - 1; d >= 0 && ++next[d] == end[d]; d--) next[d] = first[d];
  }
}

//@ tw_busiest
/* The work of the busiest thread, where a tile costs `overheads[d]` extra iterations along d. */
static inline double tw_busiest(int threads, tw_tiles *const *axes, int rank,
                                const tw_index *overheads) {
  double tile = 1;
  tw_index count = 1;
  for (int d = 0; d < rank; d++) {
    const tw_tiles axis = *axes[d];
    tile *= (double)(tw_start(axis, 1) - axis.begin + overheads[d]);
    if (__builtin_mul_overflow(count, axis.count, &count)) return 0;
  }
  return tile * (double)tw_ceil_div(count, threads);
}

//@ tw_cut_finer
/* Cuts the axes finer for as long as that shortens the busiest thread's work. */
TW_ENTRY void tw_cut_finer(int threads, tw_tiles *const *axes, int rank, const tw_index *overheads) {
  for (double least = tw_busiest(threads, axes, rank, overheads); least > 0;) {
    int best_axis = -1;
    tw_tiles best = *axes[0];
    for (int d = 0; d < rank; d++) {
      const tw_tiles old = *axes[d];
      for (int more = 1; more < threads; more++) {
        /* Try a few more tiles, and a few times as many. */
        for (int times = 0; times < 2; times++) {
          const tw_index count = times ? old.count * (more + 1) : old.count + more;
          *axes[d] = tw_counted(old.begin, old.end, count, old.unit);
          const double work = tw_busiest(threads, axes, rank, overheads);
          if (work < 0.99 * least) least = work, best_axis = d, best = *axes[d];
        }
      }
      *axes[d] = old;
    }
    if (best_axis < 0) return;
    *axes[best_axis] = best;
  }
}

//@ TW_AXES
#ifdef __cplusplus
template <int count> static inline tw_tiles *const *tw_axes(tw_tiles *const (&axes)[count]) { return axes; }
#define TW_AXES(...) tw_axes({__VA_ARGS__})
#else
#define TW_AXES(...) (tw_tiles *[]){__VA_ARGS__}
#endif

//@ tw_spread
static inline void tw_spread(int threads, tw_tiles *const *axes, int rank, const tw_index *overheads) {
  if (threads > 1) tw_cut_finer(threads, axes, rank, overheads);
}

//@ tw_fill_pipeline
/* A wavefront's threads start one after another, so each needs several tiles. */
static inline void tw_fill_pipeline(int threads, tw_tiles *axis) {
  const tw_index count = 4 * ((tw_index)threads - 1);
  if (axis->count < count) *axis = tw_counted(axis->begin, axis->end, count, axis->unit);
}
