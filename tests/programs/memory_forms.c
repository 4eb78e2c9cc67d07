/* The ways to reach an element. Each array is exactly as large as its loops need. */
#include <string.h>

#include "checks.h"

typedef float real;
typedef struct {
  size_t rows, cols;
  real *data;
} Matrix;
typedef struct {
  float x, y;
  int visits;
} Point;

#define AT(m, i, j) (m).data[(i) * (m).cols + (j)]

static void pitched(int n, const float *a, const float *b, float *c) {
  const int w = n / 2 + n / 3, lda = n, ldc = n;
#pragma scop
  for (int i = 0; i < w; i++)
    for (int j = 0; j < w; j++)
      for (int p = 0; p < w; p++)
        c[(i + n - w) * ldc + j + n / 7] += a[p * lda + i] * b[j + p * n];
#pragma endscop
}

static void four_dimensions(int n, const float *a, const float *b, float *c) {
  const unsigned h = n / 2, w = n / 3, batches = n > 0 ? 2 : 0, colours = n > 0 ? 3 : 0;
#pragma scop
  for (unsigned s = 0; s < batches; s++)
    for (unsigned y = 0; y < h; y++)
      for (unsigned x = 0; x < w; x++)
        for (unsigned k = 0; k < colours; k++)
          c[((s * colours + k) * h + y) * w + x] += a[((s * h + y) * w + x) * colours + k] * b[k];
#pragma endscop
}

static void constant_pitch(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n * n / 101; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n * n / 101; p++)
        c[i * 101 + j] += a[i * 101 + p] * b[p * 101 + j];
#pragma endscop
}

static void general_strides(int n, const float *a, const float *b, float *c) {
  const int down = n % 2 ? 1 : n, across = n % 2 ? n : 1;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        c[i * down + j * across] += a[i * across + p * down] * b[p * n + j];
#pragma endscop
}

static void row_pointers(int n, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float *out = c + i * n;
    const float *in = &a[i * n];
    memset(out, 0, n * sizeof *out);
    for (int p = 0; p < n; p++) {
      const float *other = b + p * n, factor = *(in + p);
      for (int j = 0; j < n; j++) out[j] += factor * other[j];
    }
  }
#pragma endscop
}

static void walking(int n, const float *a, const float *b, float *c) {
  const float *const first = c;
#pragma scop
  for (int i = 0; i < n; i++, a += n)
    for (int j = 0; j < n; j++) {
      const float *down = b + j;
      float sum = 0;
      for (const float *along = a; along < a + n; down += n) sum += *along++ * *down;
      *c++ = sum;
    }
#pragma endscop
  printf("%td ", c - first);
}

static void members(Matrix a, const Matrix *b, Matrix *c) {
#pragma scop
  for (size_t i = 0; i < c->rows; i++)
    for (size_t j = 0; j < c->cols; j++) {
      AT(*c, i, j) = 0;
      for (size_t p = 0; p < a.cols; p++) AT(*c, i, j) += AT(a, i, p) * AT(*b, p, j);
    }
#pragma endscop
}

static void structs(int n, const float *a, const float *b, float *c) {
  const Matrix left = {n, n, (real *)a}, right = {n, n, (real *)b};
  Matrix result = {n, n, c};
  members(left, &right, &result);
}

static void on_points(int n, const Point *from, Point *to) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const Point other = from[j];
      to[i].x += (other.x - from[i].x) * other.y;
      to[i].y -= other.y * from[i].x;
      to[i].visits++;
    }
#pragma endscop
}

static void array_of_structs(int n, const float *a, const float *b, float *c) {
  Point *from = calloc(n, sizeof *from), *to = calloc(n, sizeof *to);
  for (int i = 0; i < n; i++) from[i] = (Point){a[i], b[i], 0};
  on_points(n, from, to);
  for (int i = 0; i < n; i++) c[i] = to[i].x + to[i].y + (float)to[i].visits;
  free(from);
  free(to);
}

static void on_tables(int n, const float **a, const float **b, float **c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        c[i][j] += a[i][p] * b[p][j];
#pragma endscop
}

/* Lanes take neighbouring rows of the table. */
static void nearest_row(int n, const float **rows, const float *point, float *c) {
  float least = 1e30f;
  int nearest = -1;
#pragma scop
  for (int i = 0; i < n; i++) {
    float distance = 0;
    for (int p = 1; p < n; p++) distance += (point[p] - rows[i][p - 1]) * (point[p] - rows[i][p - 1]);
    if (distance < least) least = distance, nearest = i;
  }
#pragma endscop
  if (n > 0) c[nearest] = least;
}

/* The rows lie in falling order, and then two of them are one. */
static void tables(int n, const float *a, const float *b, float *c) {
  const float **left = malloc(n * sizeof *left), **right = malloc(n * sizeof *right);
  float **result = malloc(n * sizeof *result);
  for (int i = 0; i < n; i++) {
    left[i] = a + i / 2 * n;
    right[i] = b + i * n;
    result[i] = c + (n - 1 - i) * n;
  }
  on_tables(n, left, right, result);
  nearest_row(n, left, b, c);
  if (n > 1) result[n - 1] = result[0];
  on_tables(n, left, right, result);
  if (n > 1) right[1] = result[n - 1] = c;
  on_tables(n, left, right, result);
  free(left);
  free(right);
  free(result);
}

static void small_arrays(int n, const float *a, const float *b, float *c) {
  float line[101];
#pragma scop
  for (int i = 0; i < n; i++) {
    memcpy(line, a + i * n, sizeof(float) * n);
    for (int j = 0; j + 2 < n; j++) {
      static const float taps[3] = {0.25f, 0.5f, 0.125f};
      float sums[8] = {0};
      for (int t = 0; t < 3; t++) sums[t] += taps[t] * line[j + t];
      Point pair = {sums[0], b[j], 0};
      c[i * n + j] = pair.x * pair.y + sums[1] + sums[2] + sums[7];
    }
  }
#pragma endscop
}

static void bytes(int n, const float *a, const float *b, float *c) {
  void *out = c;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 3; k++)
        ((unsigned char *)out)[(i * n + j) * 4 + k] = ((const unsigned char *)a)[(j * n + i) * 4 + 2 - k] / 2;
#pragma endscop
  (void)b;
}

/* Each row holds three sections of several heads, as queries, keys and values are stored. */
static void sections(int n, const float *a, const float *b, float *c) {
  const int size = n / 6, heads = 2, width = heads * size, pitch = n, rows = n / 2;
#pragma scop
  for (int s = 0; s < 2; s++)
    for (int t = 0; t < rows; t++)
      for (int h = 0; h < heads; h++)
        for (int u = 0; u <= t; u++)
          for (int i = 0; i < size; i++) {
            const int start = s * rows * pitch + h * size + i;
            c[start + t * pitch] += a[start + u * pitch + width] * b[t * n + u];
            c[start + u * pitch + 2 * width] += a[start + t * pitch] * b[t * n + u];
          }
#pragma endscop
}

/* A choice between two sizes bounds the rows that a pointer walks through. */
static void chosen_width(int n, const float *a, const float *b, float *c) {
  const int narrow = n / 2, wide = n - 1;
#pragma scop
  for (int i = 0; i < n; i++) {
    *c++ += a[i];
    for (int j = 1; j < (n == 31 ? narrow : wide) + 1; j++) *c++ += a[i] * b[j - 1];
  }
#pragma endscop
}

int main(void) {
  void (*const kernels[])(int, const float *, const float *, float *) = {
      pitched, four_dimensions,  constant_pitch, general_strides, row_pointers, walking,
      structs, array_of_structs, tables,         small_arrays,    bytes,           sections,
      chosen_width};
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int s = 0; s < SIZE_COUNT; s++) {
      const int n = sizes[s];
      float *a = floats(n * n), *b = floats(n * n), *c = floats(n * n);
      printf("%zu ", k);
      kernels[k](n, a, b, c);
      print_and_free(c, n * n);
      free(a);
      free(b);
    }
  return 0;
}
