#ifdef __clang__
#define REPORT()
#else
#define REPORT() printf("%d\n", row)
#endif
