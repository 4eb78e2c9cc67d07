//@ tw_has_traps
static inline int tw_has_traps(void) {
  const tw_modes modes = tw_get_modes();
  return modes.control != tw_without_traps(modes.control);
}

//@ tw_error
/* A value of errno, and its place in the source's order where that matters. */
typedef struct {
  int code, length;
  tw_index date[34];
} tw_error;

//@ tw_caller
/* What a call must leave as it found it, and what its threads hand back. */
typedef struct {
  tw_modes modes;
  unsigned long raised, signals;
  int has_modes, old_errno, takes_signals, has_blocked;
  char is_locked;
  tw_error error;
  tw_index own_time; /* What the calling thread took for its part of a team's work. */
} tw_caller;

//@ tw_enter
static inline void tw_enter(tw_caller *caller) {
  caller->own_time = 0, caller->has_modes = 0, caller->is_locked = 0, caller->error.code = caller->error.length = 0;
  caller->old_errno = *tw_errno(), *tw_errno() = 0;
}

//@ tw_hold_modes
/* A team needs them. And idle lanes compute on zeros, which must not trap. */
static inline void tw_hold_modes(tw_caller *caller) {
  if (caller->has_modes) return;
  caller->modes = tw_get_modes(), caller->raised = 0, caller->has_modes = 1;
  if (caller->modes.control != tw_without_traps(caller->modes.control))
    tw_set_modes(tw_without_traps(caller->modes.control), caller->modes.flags);
}

//@ tw_leave
static inline void tw_leave(const tw_caller *caller) {
  if (caller->has_modes) {
    const tw_modes now = tw_get_modes();
    if (now.control != caller->modes.control || (caller->raised & ~now.flags) != 0)
      tw_set_modes(caller->modes.control, now.flags | caller->raised);
  }
  *tw_errno() = caller->error.code != 0 ? caller->error.code : caller->old_errno;
}

//@ tw_allocate
static inline void *tw_allocate(void *old, __SIZE_TYPE__ bytes) {
  const int old_errno = *tw_errno();
  void *const memory = old ? __builtin_realloc(old, bytes) : __builtin_malloc(bytes);
  *tw_errno() = old_errno;
  return memory;
}

//@ tw_scratch
/* A little memory comes from the stack, since malloc can take longer than a small call. */
typedef struct {
  void *heap;
  char stack[2048];
} tw_scratch;

//@ tw_take_scratch
/* It takes the end of `stack`, where a sanitizer sees an overrun. */
TW_ENTRY void *tw_take_scratch(tw_scratch *own, __SIZE_TYPE__ bytes) {
  if (bytes > sizeof own->stack) return own->heap = tw_allocate(0, bytes);
  own->heap = 0;
  return own->stack + (sizeof own->stack - bytes);
}

//@ tw_release_scratch
static inline void tw_release_scratch(const tw_scratch *own) {
  if (own->heap) __builtin_free(own->heap);
}

//@ tw_report_errno
/* Hands this thread's error to the caller, where all errors are of one kind. */
static inline void tw_report_errno(tw_caller *caller) {
  if (*tw_errno() != 0) __atomic_store_n(&caller->error.code, *tw_errno(), __ATOMIC_RELAXED);
}

//@ tw_keep_later
static __attribute__((__noinline__, __unused__)) void tw_keep_later(tw_error *latest, int code,
    int length, const tw_index *date) {
  int same = 0;
  while (same < length && same < latest->length && date[same] == latest->date[same]) same++;
  if (same < length && same < latest->length && date[same] < latest->date[same]) return;
  latest->code = code, latest->length = length;
  for (; same < length; same++) latest->date[same] = date[same];
}

//@ tw_latest_error
static __thread tw_error tw_latest_error;

//@ tw_find_errno
/* With this ahead of a loop, gcc does not ask for the address again after each call. */
static inline void tw_find_errno(void) { __asm__ __volatile__("" : : "r"(tw_errno())); }

//@ TW_DATED
/* Makes a call of the C library, and notes its error with its place in the source's order. Between
   such calls errno is zero. */
#define TW_DATED(call, ...) __extension__({                                \
    const __auto_type tw_result = (call);                                  \
    if (__builtin_expect(*(volatile int *)tw_errno() != 0, 0)) {           \
      tw_keep_later(&tw_latest_error, *tw_errno(), TW_LIST(__VA_ARGS__));  \
      *(volatile int *)tw_errno() = 0;                                     \
    }                                                                      \
    tw_result;                                                             \
  })

//@ tw_report_latest
static inline void tw_report_latest(tw_caller *caller) {
  if (tw_latest_error.code == 0) return;
  while (__atomic_test_and_set(&caller->is_locked, __ATOMIC_ACQUIRE)) tw_yield();
  tw_keep_later(&caller->error, tw_latest_error.code, tw_latest_error.length, tw_latest_error.date);
  __atomic_clear(&caller->is_locked, __ATOMIC_RELEASE);
  tw_latest_error.code = tw_latest_error.length = 0;
}
