//@ tw_pause
/* While `left` is positive, a team has at most `most` threads. */
typedef struct {
  tw_index left;
  int most;
} tw_pause;

//@ tw_crowd
/* Where one loop has waited long for a core, so would the others. `left` is a time on the clock. */
static __thread tw_pause tw_crowd;

//@ tw_history
/* What one thread has seen of a loop's teams. It bears on their size, and never on a result. Times
   are in ticks, and work in sixteenths of a grain. */
typedef struct {
  tw_index start, work;         /* Of this run. `work` is zero where it is not timed. */
  tw_index alone, alone_work;   /* A recent run on one thread. */
  tw_index credit, debt, until; /* What teams have saved, and a loss that is forgiven up to `until`. */
  tw_index since_trial;         /* The time on teams since the last run on one thread. */
  tw_pause pause;               /* `left` is a time in this loop. */
  int pauses, trials;           /* How many of each there were in a row. */
} tw_history;

//@ tw_cores
#ifdef _OPENMP
extern int tw_omp_cores(void) TW_SYMBOL("omp_get_num_procs");
static inline int tw_cores(void) {
  static __thread int cores;
  const int old_errno = *tw_errno();
  if (cores == 0) cores = tw_omp_cores();
  *tw_errno() = old_errno;
  return cores;
}
#else
static inline int tw_cores(void) { return 1 << 30; }
#endif

//@ tw_choose_team
/* Of `threads`, as many as get a `grain` of the work each, and have lately been worth it. */
TW_ENTRY int tw_choose_team(tw_history *past, int threads, double work, tw_index grain) {
  int team = tw_threads_for(threads, work, grain);
  /* Threads beyond the cores would only spin in the way of the others. */
  if (team > 2 && grain > 0) team = (int)tw_min(team, tw_max(tw_cores(), 2));
  past->work = 0;
  /* A long run takes many turns on its cores, and waits for none. */
  if (team > 1 && work < 65536.0 * (double)grain) {
    past->work = 16 * (tw_index)work / grain, past->start = tw_ticks();
    if (past->pause.left > 0) team = (int)tw_min(team, past->pause.most);
    if (past->start < tw_crowd.left && past->work < 16 * 1024) team = (int)tw_min(team, tw_crowd.most);
  }
  return tw_possible_team(team);
}

//@ tw_count_loss
/* One loss may be chance, or a thread that had to wake. After a second, half the team rests for many
   times as long as both took. */
static inline void tw_count_loss(tw_history *past, int team, tw_index now, tw_index alone) {
  const tw_index loss = -past->credit;
  past->credit = 0;
  if (now >= past->until) {
    past->debt = loss, past->until = now + 12 * loss + 16 * alone;
    return;
  }
  const tw_index lost = past->debt + loss;
  past->pause.left = 16 * (lost + alone) << tw_min(past->pauses++, 3);
  past->pause.most = team / 2, past->until = 0;
  if (loss > 4 * alone) tw_crowd.left = now + 16 * lost, tw_crowd.most = team / 2;
}

//@ tw_judge_team
/* Compares a run with what one thread would have taken. `own_time` is the part that it divides. */
TW_ENTRY void tw_judge_team(tw_history *past, tw_index own_time, int team) {
  if (past->work == 0) return;
  const tw_index now = tw_ticks(), took = now - past->start;
  if (took <= 0 || took > 1LL << 36) return;
  const int is_known = past->work < 2 * past->alone_work && past->alone_work < 2 * past->work;
  tw_index alone = is_known ? past->alone * past->work / past->alone_work : took;
  if (past->pause.left > 0) past->pause.left -= took;
  if (team == 1) {
    /* The first such run finds its data in other caches, and any may be interrupted. */
    past->alone = tw_min(took, alone + alone / 4), past->alone_work = past->work;
    past->since_trial = 0;
    return;
  }
  if (!is_known) alone = tw_min(tw_max(own_time, 1), took) * team;
  past->credit = tw_min(past->credit + alone - took, 16 * alone);
  past->since_trial += took;
  if (past->credit < 0) {
    tw_count_loss(past, team, now, alone);
  } else if (past->since_trial > 64 * alone << 2 * tw_min(past->trials, 3)) {
    /* Only a run on one thread shows what it costs to move data between cores. */
    past->pause.left = 2 * alone, past->pause.most = 1;
    past->trials++, past->pauses = 0;
  }
}
