/* MKL asks this before it picks its AVX2 and AVX-512 kernels. */
int mkl_serv_intel_cpu_true(void) { return 1; }
