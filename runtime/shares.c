//@ tw_share
/* A thread's part of loops that the user's team shares out. Their iterations are numbered in order. */
typedef struct {
  int loops;
  tw_index trips[4], all;
  tw_index pieces, length;        /* What the team shares out, and the iterations in each. */
  tw_index at, end;               /* What is left of this thread's piece. */
  tw_index first[4], count[4];    /* The box that runs now. */
  tw_index usual[4];              /* Its extents on two threads. */
} tw_share;

//@ tw_takes_shares
static inline __attribute__((__unused__)) int tw_takes_shares(int may) { return may; }

//@ tw_cut_share
static inline tw_share tw_cut_share(int loops, const tw_index *trips) {
  tw_share share = {loops, {0}, 1, 0, 0, 0, 0, {0}, {0}, {0}};
  for (int n = 0; n < loops; n++) share.trips[n] = share.usual[n] = trips[n], share.all *= trips[n];
  return share;
}

//@ tw_share_blocks
/* OpenMP gives a thread the same block of every static loop of this length, so this one tells. */
static inline tw_share tw_share_blocks(int loops, const tw_index *trips) {
  tw_share share = tw_cut_share(loops, trips);
  const tw_index all = share.all;
  tw_index count = 0, last = -1;
#ifdef _OPENMP
#pragma omp for schedule(static) nowait
#endif
  for (tw_index n = 0; n < all; n++) count++, last = n;
  share.pieces = tw_team(), share.end = last + 1, share.at = share.end - count;
  share.usual[0] = (trips[0] + 1) / 2;
  return share;
}

//@ tw_share_chunks
static inline tw_share tw_share_chunks(tw_index chunk, int loops, const tw_index *trips) {
  tw_share share = tw_cut_share(loops, trips);
  share.length = chunk, share.pieces = tw_ceil_div(share.all, chunk);
  for (int n = loops; n-- > 0; chunk /= tw_max(trips[n], 1))
    share.usual[n] = tw_min(trips[n], tw_max(chunk, 1));
  return share;
}

//@ tw_share_freely
/* Enough pieces to even out uneven work. One thread must run all of a chunk. */
static inline tw_share tw_share_freely(tw_index chunk, int loops, const tw_index *trips) {
  tw_share share = tw_cut_share(loops, trips);
  share.length = chunk * tw_max(share.all / (16 * tw_team()) / chunk, 1);
  share.pieces = tw_ceil_div(share.all, share.length);
  share.usual[0] = tw_max(trips[0] / 32, 1);
  return share;
}

//@ tw_start_piece
static inline void tw_start_piece(tw_share *share, tw_index piece) {
  if (share->length == 0) return;
  share->at = piece * share->length, share->end = tw_min(share->at + share->length, share->all);
}

//@ tw_next_box
/* Takes the largest box that the rest of the piece starts with. */
static inline int tw_next_box(tw_share *share) {
  const tw_index left = share->end - share->at;
  tw_index rest = share->at, size = 1;
  int grows = 1;
  if (left <= 0) return 0;
  for (int n = share->loops; n-- > 0;) {
    const tw_index trips = share->trips[n];
    share->first[n] = n == 0 ? rest : rest % trips, rest /= n == 0 ? 1 : trips;
    share->count[n] = grows ? tw_min(trips - share->first[n], left / size) : 1;
    size *= share->count[n];
    grows = grows && share->count[n] == trips && size <= left;
  }
  share->at += size;
  return 1;
}
