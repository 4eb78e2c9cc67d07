//@ TW_IS_KNOWN_SYSTEM
/* Where the helpers know the system calls, errno and the floating-point registers. */
#if defined(__linux__) && !defined(__ANDROID__) && defined(__LP64__) && \
    ((defined(__x86_64__) && defined(__SSE2__)) || (defined(__AARCH64EL__) && defined(__ARM_NEON)))
#define TW_IS_KNOWN_SYSTEM 1
#else
#define TW_IS_KNOWN_SYSTEM 0
#endif

//@ TW_SYMBOL
/* Declares a library's function under a name that the user's file cannot have. */
#define TW_QUOTE(text) #text
#define TW_PREFIXED(prefix, name) TW_QUOTE(prefix) name
#define TW_SYMBOL(name) \
  __asm__(TW_PREFIXED(__USER_LABEL_PREFIX__, name)) __attribute__((__visibility__("default")))

//@ tw_system_call
/* The C library's names for these may mean something else in this program, and would set errno. */
#if TW_IS_KNOWN_SYSTEM && defined(__x86_64__)
enum { tw_call_read = 0, tw_call_close = 3, tw_call_mask = 14, tw_call_yield = 24, tw_call_pid = 39,
       tw_call_open = 257 };
static inline long tw_system_call(long number, long a, long b, long c, long d) {
  register long tw_r10 __asm__("r10") = d;
  __asm__ __volatile__("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(tw_r10) : "rcx", "r11", "memory");
  return number;
}
#elif TW_IS_KNOWN_SYSTEM
enum { tw_call_open = 56, tw_call_close = 57, tw_call_read = 63, tw_call_yield = 124, tw_call_mask = 135,
       tw_call_pid = 172 };
static inline long tw_system_call(long number, long a, long b, long c, long d) {
  register long tw_x0 __asm__("x0") = a, tw_x1 __asm__("x1") = b, tw_x2 __asm__("x2") = c,
                      tw_x3 __asm__("x3") = d, tw_x8 __asm__("x8") = number;
  __asm__ __volatile__("svc 0" : "+r"(tw_x0) : "r"(tw_x1), "r"(tw_x2), "r"(tw_x3), "r"(tw_x8) : "memory");
  return tw_x0;
}
#endif

//@ tw_yield
#if TW_IS_KNOWN_SYSTEM
static inline __attribute__((__unused__)) void tw_yield(void) { tw_system_call(tw_call_yield, 0, 0, 0, 0); }
#else
extern int tw_yield(void) TW_SYMBOL("sched_yield");
#endif

//@ tw_ticks
/* A clock of any rate. Where there is none, it stands still. */
static inline tw_index tw_ticks(void) {
  tw_index ticks = 0;
#if TW_IS_KNOWN_SYSTEM && defined(__x86_64__)
  ticks = (tw_index)(__builtin_ia32_rdtsc() & ~0ULL >> 2);
#elif TW_IS_KNOWN_SYSTEM
  __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
  return ticks;
}

//@ tw_errno
#if TW_IS_KNOWN_SYSTEM
extern int *tw_errno(void) TW_SYMBOL("__errno_location") __attribute__((__const__));
#else
#define tw_errno() (&(int){0})
#endif

//@ tw_modes
/* A thread's rounding mode, flush-to-zero and traps, and its exception flags. */
typedef struct {
  unsigned long control, flags;
} tw_modes;

#if TW_IS_KNOWN_SYSTEM && defined(__x86_64__)
/* The control word of the x87 unit, from which the C library reads the rounding mode, lies above MXCSR. */
static inline tw_modes tw_get_modes(void) {
  unsigned sse;
  unsigned short x87;
  tw_modes modes;
  __asm__ __volatile__("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87) : : "memory");
  modes.control = (unsigned long)x87 << 16 | (sse & 0xFFC0), modes.flags = sse & 0x3F;
  return modes;
}
static inline void tw_set_modes(unsigned long control, unsigned long flags) {
  const unsigned sse = (unsigned)((control & 0xFFFF) | flags);
  const unsigned short x87 = (unsigned short)(control >> 16);
  __asm__ __volatile__("ldmxcsr %0\n\tfldcw %1" : : "m"(sse), "m"(x87) : "memory");
}
static inline unsigned long tw_without_traps(unsigned long control) { return control | 0x3F1F80; }
#elif TW_IS_KNOWN_SYSTEM
static inline tw_modes tw_get_modes(void) {
  tw_modes modes;
  __asm__ __volatile__("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(modes.control), "=r"(modes.flags) : : "memory");
  return modes;
}
static inline void tw_set_modes(unsigned long control, unsigned long flags) {
  __asm__ __volatile__("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(control), "r"(flags) : "memory");
}
static inline unsigned long tw_without_traps(unsigned long control) { return control & ~0x9F00UL; }
#else
#define tw_get_modes() ((tw_modes){0, 0})
#define tw_set_modes(control, flags) ((void)(control), (void)(flags))
#define tw_without_traps(control) (control)
#endif
