//@ tw_signals
/* All but those that an instruction raises, and those that the C library keeps for itself. */
static const unsigned long long tw_signals __attribute__((__unused__)) = ~0x3C00004D8ULL;

//@ tw_at_fork
extern int tw_at_fork(void (*)(void), void (*)(void), void (*)(void)) TW_SYMBOL("pthread_atfork");

//@ TW_WATCHES_FORKS
#if defined(_OPENMP) && !defined(__clang__) && TW_IS_KNOWN_SYSTEM && !defined(TILEWRIGHT_THREADS_AFTER_FORK)
/* gcc's OpenMP library waits forever for threads that a fork has left behind. */
#define TW_WATCHES_FORKS 1
extern char tw_never_had_threads TW_SYMBOL("__libc_single_threaded") __attribute__((__weak__));
extern int tw_end_threads(int) TW_SYMBOL("omp_pause_resource_all") __attribute__((__weak__));
extern void *tw_open_library(const char *, int) TW_SYMBOL("dlopen") __attribute__((__weak__));
static int tw_is_forked, tw_has_own_threads;

static inline int tw_had_threads(void) {
  const char *const volatile flag = &tw_never_had_threads;
  return !flag || !*flag;
}

/* The child's own OpenMP must not meet threads that the source would never have started. */
static void tw_before_fork(void) {
  int (*const volatile end_threads)(int) = tw_end_threads;
  const int old_errno = *tw_errno();
  if (__atomic_load_n(&tw_has_own_threads, __ATOMIC_RELAXED) && !tw_is_forked && end_threads)
    end_threads(1), tw_last_team = 0;
  *tw_errno() = old_errno;
}

static void tw_after_fork(void) { tw_is_forked = tw_had_threads(); }

/* A library may be loaded after the fork. Then the kernel tells, with PF_FORKNOEXEC. */
static __attribute__((__constructor__)) void tw_watch_forks(void) {
  char status[160];
  long file, end, at = 0, fields = 0, flags = 0;
  tw_at_fork(tw_before_fork, 0, tw_after_fork);
#if defined(__PIC__) && !defined(__PIE__)
  /* Its threads outlive this library, so it must too: RTLD_LAZY, RTLD_NOLOAD and RTLD_NODELETE. */
  void *(*const volatile open_library)(const char *, int) = tw_open_library;
  const int old_errno = *tw_errno();
  if (open_library) open_library("libgomp.so.1", 0x1005);
  *tw_errno() = old_errno;
#endif
  if (!tw_had_threads()) return;
  file = tw_system_call(tw_call_open, -100, (long)"/proc/self/stat", 02000000, 0);
  end = tw_system_call(tw_call_read, file, (long)status, (long)sizeof status, 0);
  tw_system_call(tw_call_close, file, 0, 0, 0);
  for (; at < end; at++) {
    if (status[at] == ')') fields = flags = 0;
    if (status[at] == ' ') fields++;
    else if (fields == 7) flags = 10 * flags + status[at] - '0';
  }
  tw_is_forked = (flags & 0x40) != 0;
}
#else
#define TW_WATCHES_FORKS 0
#endif

//@ tw_max_threads
#ifdef _OPENMP
extern int tw_omp_max_threads(void) TW_SYMBOL("omp_get_max_threads");
extern int tw_omp_in_parallel(void) TW_SYMBOL("omp_in_parallel");
static inline int tw_max_threads(void) {
#if TW_WATCHES_FORKS
  if (tw_is_forked) return 1;
#endif
  /* The first call sets OpenMP's library up. */
  const int old_errno = *tw_errno();
  const int threads = tw_omp_in_parallel() ? 1 : tw_omp_max_threads();
  *tw_errno() = old_errno;
  return threads;
}
#else
static inline int tw_max_threads(void) { return 1; }
#endif

//@ tw_thread
#ifdef _OPENMP
extern int tw_thread(void) TW_SYMBOL("omp_get_thread_num");
#else
static inline int tw_thread(void) { return 0; }
#endif

//@ tw_team
#ifdef _OPENMP
extern int tw_team(void) TW_SYMBOL("omp_get_num_threads");
#else
static inline int tw_team(void) { return 1; }
#endif

//@ tw_threads_for
/* As many of `threads` as get at least `grain` of the work each. */
static inline int tw_threads_for(int threads, double work, tw_index grain) {
  return work >= (double)grain * threads ? threads : (int)tw_max((tw_index)work / grain, 1);
}

//@ tw_possible_team
#if defined(_OPENMP) && TW_IS_KNOWN_SYSTEM
extern int tw_create_thread(unsigned long *, const void *, void *(*)(void *), void *)
    TW_SYMBOL("pthread_create");
extern int tw_await_thread(unsigned long, void **) TW_SYMBOL("pthread_join");

/* After a fork that runs no handlers, such as _Fork, OpenMP's library counts on threads that are gone. */
static long tw_process;
static void tw_note_process(void) { tw_process = tw_system_call(tw_call_pid, 0, 0, 0, 0); }
static __attribute__((__constructor__)) void tw_follow_process(void) {
  tw_note_process();
  tw_at_fork(0, 0, tw_note_process);
}

static void *tw_stand_by(void *is_released) {
  while (!__atomic_load_n((int *)is_released, __ATOMIC_ACQUIRE)) tw_yield();
  return 0;
}

/* OpenMP's library ends the process where it cannot start a thread, so this tries first. */
static __attribute__((__noinline__, __cold__)) int tw_try_threads(int wanted) {
  unsigned long threads[1024];
  unsigned long long signals = 0;
  int made = 0, is_released = 0;
  const int old_errno = *tw_errno();
  tw_system_call(tw_call_mask, 0, (long)&tw_signals, (long)&signals, 8);
  while (made < tw_min(wanted, 1024) && !tw_create_thread(&threads[made], 0, tw_stand_by, &is_released))
    made++;
  tw_system_call(tw_call_mask, 2, (long)&signals, 0, 8);
  __atomic_store_n(&is_released, 1, __ATOMIC_RELEASE);
  for (int n = 0; n < made; n++) tw_await_thread(threads[n], 0);
  *tw_errno() = old_errno;
  return made;
}

/* As many of `team` as the system can start. */
static inline int tw_possible_team(int team) {
  static __thread int tried, started;
  if (team <= 1 || tw_system_call(tw_call_pid, 0, 0, 0, 0) != tw_process) return 1;
  if (team > tried) tried = team, started = (int)tw_max(started, 1 + tw_try_threads(team - 1));
  return (int)tw_min(team, started);
}
#else
#define tw_possible_team(team) (team)
#endif

//@ tw_last_team
/* The size of the last team that this thread started. */
static __thread int tw_last_team;

//@ tw_harmless_team
/* A thread that gcc's OpenMP starts keeps the rounding mode of that moment, also in the user's own
   parallel regions. So none is started under a directed one. */
static inline int tw_harmless_team(int threads) {
#if TW_IS_KNOWN_SYSTEM && !defined __clang__
#ifdef __x86_64__
  const unsigned long direction = 0xC006000;
#else
  const unsigned long direction = 0xC00000;
#endif
  if (threads > tw_last_team && (tw_get_modes().control & direction) != 0)
    return tw_last_team > 1 ? tw_last_team : 1;
#endif
  return threads;
}

//@ tw_prepare_team
/* The source starts no threads, so these must never take a signal. New ones inherit the caller's
   mask. OpenMP keeps those of the last team, so only a larger one needs the system calls. */
TW_ENTRY void tw_prepare_team(tw_caller *caller, int team, int takes_signals) {
  caller->takes_signals = takes_signals;
  caller->has_blocked = !takes_signals && team > 1 && team > tw_last_team;
  if (team > 1) tw_last_team = team;
#if TW_IS_KNOWN_SYSTEM
  if (caller->has_blocked) tw_system_call(tw_call_mask, 0, (long)&tw_signals, (long)&caller->signals, 8);
#endif
}

//@ tw_meet_worker
/* Where the caller has blocked signals, a thread that has not is one of the user's own. Otherwise
   a thread that was never seen has taken the place of one that OpenMP let go. */
static inline void tw_meet_worker(const tw_caller *caller) {
#if TW_IS_KNOWN_SYSTEM
  static __thread char is_known;
  unsigned long long blocked = 0;
  if (is_known || caller->takes_signals) return;
  is_known = 1;
  tw_system_call(tw_call_mask, 0, caller->has_blocked ? 0 : (long)&tw_signals, (long)&blocked, 8);
#if TW_WATCHES_FORKS
  /* SIGKILL and SIGSTOP cannot be blocked. */
  if ((blocked | 0x40100) == tw_signals) __atomic_store_n(&tw_has_own_threads, 1, __ATOMIC_RELAXED);
#endif
#else
  (void)caller;
#endif
}

//@ tw_member
/* What a thread of the team had before it took on the caller's modes. */
typedef struct {
  tw_modes modes;
  int old_errno;
  tw_index start;
} tw_member;

//@ tw_join_team
TW_ENTRY void tw_join_team(const tw_caller *caller, tw_member *member) {
  member->modes = tw_get_modes();
  member->old_errno = tw_thread() == 0 ? 0 : *tw_errno(), *tw_errno() = 0;
  if (tw_thread() != 0) {
    tw_meet_worker(caller);
    tw_set_modes(tw_without_traps(caller->modes.control), 0);
  }
#if TW_IS_KNOWN_SYSTEM
  if (tw_thread() == 0 && caller->has_blocked)
    tw_system_call(tw_call_mask, 2, (long)&caller->signals, 0, 8);
#endif
  member->start = tw_thread() == 0 ? tw_ticks() : 0;
}

//@ tw_leave_team
TW_ENTRY void tw_leave_team(tw_caller *caller, const tw_member *member) {
  *tw_errno() = member->old_errno;
  if (tw_thread() == 0) {
    caller->own_time = tw_ticks() - member->start;
    return;
  }
  const unsigned long raised = tw_get_modes().flags & ~caller->modes.flags;
  if (raised != 0) __atomic_fetch_or(&caller->raised, raised, __ATOMIC_RELAXED);
  tw_set_modes(member->modes.control, member->modes.flags);
}
