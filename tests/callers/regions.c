// The same loops are built twice, with NAME as the prefix of their functions.
#define JOINED(prefix, name) prefix##name
#define PREFIXED(prefix, name) JOINED(prefix, name)

void PREFIXED(NAME, product)(int n, long pitch, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++) c[i * pitch + j] += a[i * pitch + p] * b[j * pitch + p];
}

void PREFIXED(NAME, sweeps)(int n, long pitch, float *c) {
  for (int t = 0; t < 40; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        c[i * pitch + j] = (c[(i - 1) * pitch + j] + c[i * pitch + j - 1] + c[(i + 1) * pitch + j]) / 3;
}
