// Without -march, the search for the elements that are read has no vector instructions.
// RUN: %compile "%s" -o "%t.c" && gcc -O1 -c "%t.c" -o "%t.o"
void f(int n, int m, float s, float u[n][m], const float *x, float out[n][m]) {
#pragma tilewright vectorize(out, j)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i][j] = x[(int)(u[i][j] * s)] * 2 + u[i][j];
}
