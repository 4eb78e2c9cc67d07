/* Shares a batch of small row-major products out to threads, each of which calls a BLAS. */
enum { kRowMajor = 101, kPlain = 111 };

#define BATCH(name, T)                                                                            \
  void name(void (*gemm)(int, int, int, int, int, int, T, const T *, int, const T *, int, T, T *, \
                         int),                                                                    \
            long count, long order, long m, long n, long k, T alpha, const T *a, const T *b,      \
            long pitch, T *c) {                                                                   \
    _Pragma("omp parallel for") for (long i = 0; i < count; i++)                                  \
        gemm(kRowMajor, kPlain, order, m, n, k, alpha, a + i * m * k, k, b + i * k * n, pitch, 0, \
             c + i * m * n, n);                                                                   \
  }

BATCH(sgemm_batch, float)
BATCH(dgemm_batch, double)
