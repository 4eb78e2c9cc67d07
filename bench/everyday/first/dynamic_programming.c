#include <math.h>
#include <stdint.h>

static inline int lesser(int x, int y) { return x < y ? x : y; }
static inline int greater(int x, int y) { return x > y ? x : y; }

void edit_distance(int n, int m, const uint8_t *a, const uint8_t *b, int32_t *c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      c[i * m + j] = lesser(c[(i - 1) * m + j - 1] + (a[i] != b[j]), lesser(c[(i - 1) * m + j], c[i * m + j - 1]) + 1);
}

void common_subsequence(int n, int m, const uint8_t *a, const uint8_t *b, uint16_t *c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      if (a[i] == b[j])
        c[i * m + j] = c[(i - 1) * m + j - 1] + 1;
      else
        c[i * m + j] = greater(c[(i - 1) * m + j], c[i * m + j - 1]);
}

void seam_costs(int n, int m, const uint8_t *a, const uint8_t *b, int32_t *c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      c[i * m + j] = a[i * m + j] + lesser(c[(i - 1) * m + j], lesser(c[(i - 1) * m + j - 1], c[(i - 1) * m + j + 1]));
}

void time_warp(int n, int m, const float *a, const float *b, float *c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      float best = c[(i - 1) * m + j] < c[i * m + j - 1] ? c[(i - 1) * m + j] : c[i * m + j - 1];
      c[i * m + j] = fabsf(a[i] - b[j]) + (c[(i - 1) * m + j - 1] < best ? c[(i - 1) * m + j - 1] : best);
    }
}

/* Cubic. */
void viterbi(int n, int m, const float *a, const float *b, float *c) {
  for (int t = 1; t < n; t++)
    for (int state = 0; state < m; state++) {
      float best = -INFINITY;
      for (int from = 0; from < m; from++) {
        float score = c[(t - 1) * m + from] + b[from * m + state];
        if (score > best) best = score;
      }
      c[t * m + state] = best - a[t * m + state];
    }
}

/* Cubic. */
void two_hops(int n, int m, const int16_t *a, const int16_t *b, int16_t *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      for (int j = 0; j < m; j++) c[i * m + j] = lesser(c[i * m + j], a[i * m + k] + b[k * m + j]);
}
