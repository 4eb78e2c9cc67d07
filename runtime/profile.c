//@ tw_region
/* What a profiling build knows of one region. Its layout is the same in every file of a program. */
typedef struct tw_region {
  const char *place, *obstacle;
  int ways;                   /* How many ways there are for its tiles not to run. */
  const char *const *tests;   /* The test that fails in each. */
  long long *failures;
  long long calls, tiled, time; /* In nanoseconds, without the regions inside it. */
  struct tw_region *next;
} tw_region;

//@ tw_outcome
/* How the plans of the region that runs now have ended. */
typedef struct {
  int is_tiled, way, is_telling;
} tw_outcome;

//@ tw_thread_state
/* The files of one program or library share these. `timed` is all that this thread's probes have
   measured. Nothing points into a stack frame, which longjmp could leave. */
extern __thread struct tw_thread_state {
  tw_outcome outcome;
  long long timed;
} tw_thread_state __asm__("tilewright_thread_state");
__attribute__((__weak__, __visibility__("hidden"))) __thread struct tw_thread_state tw_thread_state;

//@ tw_probe
/* One call of a region, and the thread's state before it. */
typedef struct {
  tw_region *region;
  long long start, timed;
  tw_outcome outer;
} tw_probe;

//@ tw_regions
/* Those that have run, in any file. */
extern tw_region *tw_regions __asm__("tilewright_regions");
__attribute__((__weak__, __visibility__("hidden"))) tw_region *tw_regions;
extern int tw_print(int, const char *, ...) TW_SYMBOL("dprintf");
extern char *tw_setting(const char *) TW_SYMBOL("getenv");

static void tw_print_region(int file, const tw_region *region, long long all) {
  tw_print(file, "%10.6f %5.1f%% %10lld  %s\n", (double)region->time * 1e-9,
           100.0 * (double)region->time / (double)(all > 0 ? all : 1), region->calls, region->place);
  if (region->obstacle) tw_print(file, "%30sas written: %s\n", "", region->obstacle);
  if (region->tiled) tw_print(file, "%30stiles in %lld\n", "", region->tiled);
  for (int way = 0; way < region->ways; way++) {
    if (region->failures[way])
      tw_print(file, "%30soriginal loops in %lld, where this failed: %s\n", "", region->failures[way], region->tests[way]);
  }
}

/* The first file to end reports for all. */
static __attribute__((__destructor__)) void tw_print_regions(void) {
  tw_region *left = __atomic_exchange_n(&tw_regions, 0, __ATOMIC_ACQUIRE);
  const char *const path = tw_setting("TILEWRIGHT_PROFILE");
  long long all = 0;
  if (!left) return;
  /* O_WRONLY, O_CREAT and O_APPEND. */
  const long opened = path ? tw_system_call(tw_call_open, -100, (long)path, 02101, 0666) : -1;
  const int file = opened < 0 ? 2 : (int)opened;
  for (const tw_region *region = left; region; region = region->next) all += region->time;
  tw_print(file, "%10s %6s %10s  %s\n", "seconds", "share", "calls", "region");
  while (left) {
    tw_region **hottest = &left;
    for (tw_region **link = &left; *link; link = &(*link)->next)
      if ((*link)->time > (*hottest)->time) hottest = link;
    tw_print_region(file, *hottest, all);
    *hottest = (*hottest)->next;
  }
  if (opened >= 0) tw_system_call(tw_call_close, opened, 0, 0, 0);
}

//@ tw_now
extern int tw_read_clock(int, long *) TW_SYMBOL("clock_gettime");
static inline long long tw_now(void) {
  long time[2];
  tw_read_clock(1, time);
  return time[0] * 1000000000LL + time[1];
}

//@ tw_start_probe
static inline __attribute__((__unused__)) tw_probe tw_start_probe(tw_region *region) {
  const tw_outcome none = {0, 0, 0};
  const tw_probe probe = {region, tw_now(), tw_thread_state.timed, tw_thread_state.outcome};
  tw_thread_state.outcome = none;
  return probe;
}

//@ tw_stop_probe
static __attribute__((__unused__, __noinline__)) void tw_stop_probe(tw_probe *probe) {
  tw_region *const region = probe->region;
  const tw_outcome outcome = tw_thread_state.outcome;
  const long long took = tw_now() - probe->start, inner = tw_thread_state.timed - probe->timed;
  tw_thread_state.timed = probe->timed + took, tw_thread_state.outcome = probe->outer;
  __atomic_fetch_add(&region->time, took - inner, __ATOMIC_RELAXED);
  if (outcome.is_tiled) __atomic_fetch_add(&region->tiled, 1, __ATOMIC_RELAXED);
  if (!outcome.is_tiled && region->ways) __atomic_fetch_add(&region->failures[outcome.way], 1, __ATOMIC_RELAXED);
  if (__atomic_fetch_add(&region->calls, 1, __ATOMIC_RELAXED) != 0) return;
  region->next = __atomic_load_n(&tw_regions, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&tw_regions, &region->next, region, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) continue;
}

//@ tw_note_status
/* Each plan has a way for each status, from `first` on. Status 4 says that it is meant for other
   calls, and so tells least. */
static inline __attribute__((__unused__)) int tw_note_status(int first, int status) {
  tw_outcome *const outcome = &tw_thread_state.outcome;
  if (status == 0) outcome->is_tiled = 1;
  if (status != 0 && !outcome->is_telling) outcome->way = first + status, outcome->is_telling = status != 4;
  return status;
}
