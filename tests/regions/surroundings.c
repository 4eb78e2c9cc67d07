/* Regions whose data is not in plain variables, so that the harness must build it. */
#include <stdbool.h>
#include <string.h>

typedef struct {
  int rows, columns;
  float *data;
} Matrix;

typedef struct {
  struct {
    int count;
  } shape;
  const Matrix *layers[4];
  float embedded[40][48];
  double total;
} Model;

typedef struct {
  float x;
  short tag;
  double weight;
} Body;

extern float gain;
static const float taps[3] = {0.25f, 0.5f, 0.125f};
float shared_rows[64][32];

static inline float tap(int i, int j, int t) { return gain * taps[t] * shared_rows[i][j + t]; }

void behind_pointers(Model *model, int layer, Matrix out) {
#pragma scop
  for (int i = 0; i < out.rows; i++)
    for (int j = 0; j < out.columns; j++)
      for (int p = 0; p < model->shape.count; p++)
        out.data[i * out.columns + j] += model->embedded[i][p] * model->layers[layer]->data[p * out.columns + j];
#pragma endscop
}

void through_a_helper(int m, int n, float *y) {
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int t = 0; t < 3; t++) y[i * n + j] += tap(i, j, t);
#pragma endscop
}

void mixed_members(int n, const Body *from, Body *to, const bool *is_active) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[i].weight += is_active[i] * from[j].x * (double)from[j].tag;
#pragma endscop
}

void local_types(int m, int k, int parts, const float *a, const float *bias, float *c) {
  typedef float real;
  enum { kWidth = 24 };
  static real table[kWidth];
#pragma scop
  for (int i = 0; i < m / parts; i++)
    for (size_t j = 0; j < sizeof table / sizeof *table; j++) {
      real sum = bias ? bias[j] : 0;
      for (int p = 0; p < k; p++) sum += a[i * k + p] * table[j];
      c[i * kWidth + j] = sum;
    }
#pragma endscop
}

void cubes(int n, float ***a, const float *b, const float *end, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < end - b; p++) c[i * n + j] += a[i][j][p] * b[p];
#pragma endscop
}
