//@ tw_progress
/* Threads take a wavefront's rows in turn. Each says here which row it has and how far it is. */
typedef struct {
  tw_index row, reach, own_cache_line[14];
} tw_progress;

//@ tw_reset
static inline void tw_reset(tw_progress *progress, int threads) {
  for (int thread = 0; thread < threads; thread++)
    progress[thread].row = -1, progress[thread].reach = __LONG_LONG_MAX__;
}

//@ tw_advance
static inline void tw_advance(tw_progress *progress, tw_index reach) {
  __atomic_store_n(&progress[tw_thread()].reach, reach, __ATOMIC_RELEASE);
}

//@ tw_begin_row
static inline void tw_begin_row(tw_progress *progress, tw_index row) {
  tw_advance(progress, -__LONG_LONG_MAX__);
  __atomic_store_n(&progress[tw_thread()].row, row, __ATOMIC_RELEASE);
}

//@ tw_wait
/* Returns once the row before `row` has come to `reach`. Its thread may need this core. */
static inline void tw_wait(tw_progress *progress, tw_index row, tw_index reach) {
  if (row == 0) return;
  const tw_progress *ahead = &progress[(row - 1) % tw_team()];
  for (unsigned tries = 0;; tries++) {
    const tw_index at = __atomic_load_n(&ahead->row, __ATOMIC_ACQUIRE);
    if (at >= row || (at == row - 1 && __atomic_load_n(&ahead->reach, __ATOMIC_ACQUIRE) >= reach))
      return;
    if (tries > 4096) tw_yield();
  }
}

//@ tw_end_row
static inline void tw_end_row(tw_progress *progress, tw_index row) {
  tw_wait(progress, row, __LONG_LONG_MAX__);
  tw_advance(progress, __LONG_LONG_MAX__);
}
