/* MKL asks this before it picks its AVX2 and AVX-512 kernels. */
int mkl_serv_intel_cpu_true(void) { return 1; }

/* MKL 2025 asks for the function instead. */
int (*mkl_serv_get_cpu_true(void))(void) { return mkl_serv_intel_cpu_true; }
