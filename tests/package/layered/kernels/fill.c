#if __STDC_VERSION__ != 199901L || !defined(__CHAR_UNSIGNED__) || !defined(NDEBUG)
#error "This is read without the target's flags."
#endif

void fill(int n, float *x) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[j * n + i] = (float)(STEP * i + j + OFFSET);
#pragma endscop
}
