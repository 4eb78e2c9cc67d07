/* Loops in which data picks an element, ends a loop or chooses a bin. */
#include <stdint.h>

#include "checks.h"

static int *numbers(size_t count, int below) {
  int *data = malloc(count * sizeof *data);
  for (size_t at = 0; at < count; at++) data[at] = (int)(next_random() % (unsigned)below);
  return data;
}

static void pick_rows(int n, const int *row, const float *a, const float *b, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[row[k] * n + j];
#pragma endscop
}

/* Half of the subscripts lie outside the array, and are never used. */
static void pick_guarded(int n, const int *where, const float *a, float *c) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const int at = where[i * n + j] - n / 2;
      c[i * n + j] = at >= 0 && at < n ? a[at] : -1;
    }
#pragma endscop
}

static void look_up(int n, const uint8_t *a, const float *table, float *c) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) c[y * n + x] += table[a[y * n + x]];
#pragma endscop
}

static void upwind(int n, const float *speed, const float *a, float *c) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 1; x < n - 1; x++) {
      const int from = speed[y * n + x] > 0 ? x - 1 : x + 1;
      c[y * n + x] = a[y * n + from] - a[y * n + x];
    }
#pragma endscop
}

static void sparse_rows(int n, const int *start, const int *column, const float *value, const float *v, float *out) {
#pragma scop
  for (int r = 0; r < n; r++) {
    float sum = 0;
    for (int e = start[r]; e < start[r + 1]; e++) sum += value[e] * v[column[e]];
    out[r] = sum;
  }
#pragma endscop
}

static void until_large(int n, const float *a, float *sums, int *ends) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float sum = 0;
    int j;
    for (j = 0; j < n; j++) {
      if (a[i * n + j] > 3.5f) break;
      sum += a[i * n + j];
    }
    sums[i] = sum, ends[i] = j;
  }
#pragma endscop
}

static void escape(int n, int *steps) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const float re = 3.0f * (float)x / (float)n - 2, im = 2.0f * (float)y / (float)n - 1;
      float u = 0, v = 0;
      int count = 0;
      while (count < 40 && u * u + v * v < 4) {
        const float next = u * u - v * v + re;
        v = 2 * u * v + im, u = next;
        count++;
      }
      steps[y * n + x] = count;
    }
#pragma endscop
}

int main(void) {
  for (int size = 0; size < SIZE_COUNT; size++) {
    const int n = sizes[size];
    const size_t row = (size_t)n, all = row * row;
    float *a = floats(all), *b = floats(all), *c = floats(all), *line = floats(row), *table = floats(256);
    int *rows = numbers(row, n), *where = numbers(all, 2 * n);
    pick_rows(n, rows, a, b, c);
    print_hash(c, 4 * all);
    /* The rows that are picked are those that it writes. */
    pick_rows(n < 8 ? n : 0, rows, a, c, c);
    print_hash(c, 4 * all);
    pick_guarded(n, where, line, c);
    print_hash(c, 4 * all);
    pick_guarded(n, where, c, c);
    print_hash(c, 4 * all);
    look_up(n, (const uint8_t *)a, table, c);
    print_hash(c, 4 * all);
    upwind(n, a, b, c);
    print_hash(c, 4 * all);

    int *start = numbers(row + 1, 1);
    for (int r = 0; r < n; r++) start[r + 1] = start[r] + (r % 3 == 0 ? 0 : rows[r]);
    int *column = numbers((size_t)start[n], n);
    float *out = floats(row);
    sparse_rows(n, start, column, a, line, out);
    print_hash(out, 4 * row);
    sparse_rows(n, start, column, a, out, out);
    print_hash(out, 4 * row);
    until_large(n, a, out, rows);
    print_hash(rows, 4 * row);
    escape(n, where);
    print_hash(where, 4 * all);
    free(a), free(b), free(c), free(line), free(table), free(rows), free(where), free(start), free(column);
    print_and_free(out, row);
  }
  return 0;
}
