#include <math.h>
#include <stdint.h>

void column_means(int n, int m, const double *a, const double *b, double *c) {
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i * m + j];
    c[j] = sum / n;
  }
}

void standardize(int n, int m, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i * m + j] = (a[i * m + j] - b[j]) / (b[m + j] + 1);
}

void total(int n, int m, const int32_t *a, const int32_t *b, int64_t *c) {
  int64_t sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) sum += a[i * m + j];
  c[0] = sum;
}

void row_maxima(int n, int m, const int32_t *a, const int32_t *b, int32_t *c) {
  for (int i = 0; i < n; i++) {
    int32_t most = INT32_MIN;
    for (int j = 0; j < m; j++)
      if (a[i * m + j] > most) most = a[i * m + j];
    c[i] = most;
  }
}

void softmax_rows(int n, int m, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++) {
      c[i * m + j] = expf(a[i * m + j]);
      sum += c[i * m + j];
    }
    for (int j = 0; j < m; j++) c[i * m + j] /= sum;
  }
}

/* Cubic. */
void cross_products(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int p = 0; p < m; p++)
      for (int q = 0; q < m; q++) c[p * m + q] += a[i * m + p] * a[i * m + q];
}

/* Cubic. */
void assign_centres(int n, int m, const float *a, const float *b, int32_t *c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float least = INFINITY;
    int best = 0;
    for (int k = 0; k < m; k++) {
      float distance = 0;
      for (int d = 0; d < m; d++) distance += (a[i * m + d] - b[k * m + d]) * (a[i * m + d] - b[k * m + d]);
      if (distance < least) least = distance, best = k;
    }
    c[i] = best;
  }
}

/* Tests b. */
void log_likelihood(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (b[i * m + j] > 0) c[i * m + j] = b[i * m + j] * log(a[i * m + j] + 1);
}

/* Cubic. Tests b. */
void skipping_product(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      if (b[i * m + k] != 0)
        for (int j = 0; j < m; j++) c[i * m + j] += b[i * m + k] * a[k * m + j];
}

/* Tests b. */
void chosen_rows(int n, int m, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++) {
    if (b[i] == 0) continue;
    for (int j = 0; j < m; j++) c[j] += b[i] * a[i * m + j];
  }
}
