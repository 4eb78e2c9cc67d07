#ifdef __AVX2__
#define PITCH_PAD 8
typedef double sample;
#else
#define PITCH_PAD 4
typedef float sample;
#endif
