#include <math.h>
#include <stdint.h>

void row_variances(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) {
    double mean = 0, squares = 0;
    for (int j = 0; j < m; j++) mean += a[i * m + j];
    mean /= m;
    for (int j = 0; j < m; j++) squares += (a[i * m + j] - mean) * (a[i * m + j] - mean);
    c[i] = squares / m;
  }
}

void ranks(int n, int m, const int32_t *a, const int32_t *b, int32_t *c) {
  for (int i = 0; i < n; i++) {
    int below = 0;
    for (int j = 0; j < m; j++) below += b[j] < a[i];
    c[i] = below;
  }
}

void kernel_density(int n, int m, const double *a, const double *b, double *c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++) sum += 1 / (1 + (a[i] - b[j]) * (a[i] - b[j]));
    c[i] = sum;
  }
}

/* Cubic. */
void city_block_distances(int n, int m, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < m; k++) sum += fabsf(a[i * m + k] - b[j * m + k]);
      c[i * m + j] = sum;
    }
}

/* Cubic. */
void quantized_layer(int n, int m, const int8_t *a, const int8_t *b, int32_t *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int32_t sum = 0;
      for (int k = 0; k < m; k++) sum += a[i * m + k] * b[j * m + k];
      c[i * m + j] = sum;
    }
}

void polynomial(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) {
    double value = 0;
    for (int k = 0; k < m; k++) value = value * 0.5 * a[i] + b[k];
    c[i] = value;
  }
}

void advect(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m - 1; j++) {
      double speed = b[i * m + j] - 0.5;
      double slope = speed > 0 ? a[i * m + j] - a[i * m + j - 1] : a[i * m + j + 1] - a[i * m + j];
      c[i * m + j] = a[i * m + j] - 0.1 * speed * slope;
    }
}

void move_particles(int n, int m, const float *a, const float *b, float *c) {
#pragma omp parallel for
  for (int cell = 0; cell < n; cell++)
    for (int p = 0; p < m; p++)
      for (int axis = 0; axis < 3; axis++) c[4 * (cell * m + p) + axis] = a[4 * (cell * m + p) + axis] + 0.01f * b[axis];
}

void count_paths(int n, int m, const uint8_t *a, const uint8_t *b, uint64_t *c) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) c[i * m + j] = a[i * m + j] > 8 ? c[(i - 1) * m + j] + c[i * m + j - 1] : 0;
}

void option_tree(int n, int m, const float *a, const float *b, float *c) {
  for (int step = 1; step < n; step++)
    for (int j = 0; j < m - 1; j++) {
      float held = 0.49f * (c[(step - 1) * m + j] + c[(step - 1) * m + j + 1]);
      c[step * m + j] = held > a[j] ? held : a[j];
    }
}
