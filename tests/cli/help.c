// Loops that stay as written, each with a copy that follows the help of `explain`.
#include <assert.h>
#include <math.h>
#include <string.h>

void note(float);
struct bits { int gain : 4; };
typedef float __attribute__((may_alias)) any;
extern _Thread_local float own_gain;

// Help: move it to a loop of its own
void unknown_call(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] += a[j][i];
      note(a[i][j]);
    }
}
void unknown_call_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) note(a[i][j]);
}

// Help: move it to a loop of its own
void call_through_pointer(int n, float a[n][n], float c[n][n], void (*f)(void)) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] += a[j][i];
      f();
    }
}
void call_through_pointer_followed(int n, float a[n][n], float c[n][n], void (*f)(void)) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) f();
}

// Help: move them out of the loops
void volatile_read(int n, float a[n][n], float c[n][n], volatile float *gain) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += *gain * a[j][i];
}
void volatile_read_followed(int n, float a[n][n], float c[n][n], volatile float *gain) {
  const float own = *gain;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += own * a[j][i];
}

// Help: compute with float, double
void wide_type(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += 0.1L * a[j][i];
}
void wide_type_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += 0.1 * a[j][i];
}

// Help: write it with 'if'
void by_cases(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      switch (j & 1) {
        case 0: c[i][j] += a[j][i]; break;
        default: c[i][j] = 0;
      }
    }
}
void by_cases_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if ((j & 1) == 0) c[i][j] += a[j][i];
      else c[i][j] = 0;
    }
}

// Help: skip the rest with 'if'
void jump(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (a[j][i] < 0) goto next;
      c[i][j] += a[j][i];
      next:;
    }
}
void jump_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) if (!(a[j][i] < 0)) c[i][j] += a[j][i];
}

// Help: make it a statement of its own
void assigning_test(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float v;
      c[i][j] = n > 3 && (v = a[j][i]) > 0 ? v : 0;
    }
}
void assigning_test_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float v = 0;
      if (n > 3) v = a[j][i];
      c[i][j] = n > 3 && v > 0 ? v : 0;
    }
}

// Help: set up the pointers in a loop of their own
void stored_pointer(int n, float a[n][n], float c[n][n], float **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      rows[i] = c[i];
      c[i][j] += a[j][i];
    }
}
void stored_pointer_followed(int n, float a[n][n], float c[n][n], float **rows) {
  for (int i = 0; i < n; i++) rows[i] = c[i];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}

// Help: give each dimension a loop of its own
void flat_loop(int n, float a[n][n], float c[n][n]) {
  for (int t = 0; t < n; t++)
    for (int at = 0; at < n * n; at++) c[at / n][at % n] += a[t][at % n];
}
void flat_loop_followed(int n, float a[n][n], float c[n][n]) {
  for (int t = 0; t < n; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] += a[t][j];
}

// Help: read from another array than they write
void changed_table(int n, float a[n][n], float c[n][n], const int *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = c[j][to[j]];
}
void changed_table_followed(int n, float a[n][n], float c[n][n], const int *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] = a[j][to[j]];
}

// Help: keep its rows in one block
void picked_rows(int n, float a[n][n], float c[n][n], const int *to, float **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += rows[to[j]][i];
}
void picked_rows_followed(int n, float a[n][n], float c[n][n], const int *to, float *rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += rows[to[j] * n + i];
}

// Help: copy it to a variable before the loops
void bit_field(int n, float a[n][n], float c[n][n], const struct bits *s) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += s->gain * a[j][i];
}
void bit_field_followed(int n, float a[n][n], float c[n][n], const struct bits *s) {
  const int gain = s->gain;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += gain * a[j][i];
}

// Help: use a plain type
void loose_type(int n, float a[n][n], float c[n][n], const any *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += x[j * n + i];
}
void loose_type_followed(int n, float a[n][n], float c[n][n], const float *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += x[j * n + i];
}

// Help: remove it
void unknown_pragma(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
#pragma hurry
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}
void unknown_pragma_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}

// Help: put its values in a table before the loops
void revealed_argument(int n, float a[n][n], float c[n][n], float *table) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i] * tanhf(j * 0.37f);
}
void revealed_argument_followed(int n, float a[n][n], float c[n][n], float *table) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i] * table[j];
}

// Help: make it before the loops
void asserted_data(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      assert(a[j][i] > 0);
      c[i][j] += a[j][i];
    }
}
void asserted_data_followed(int n, float a[n][n], float c[n][n]) {
  for (int at = 0; at < n * n; at++) assert(a[at / n][at % n] > 0);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}

// Help: write it as loops
void filled_row(int n, float a[n][n], float c[n][n], char *bytes) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      memset(&bytes[i * n], 7, (size_t)n);
      c[i][j] += a[j][i];
    }
}
void filled_row_followed(int n, float a[n][n], float c[n][n], char *bytes) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) bytes[i * n + k] = 7;
      c[i][j] += a[j][i];
    }
}

// Help: write 'schedule(static)'
void single_iterations(int n, float a[n][n], float c[n][n]) {
#pragma omp for schedule(static, 1)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}
void single_iterations_followed(int n, float a[n][n], float c[n][n]) {
#pragma omp for schedule(static)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}

// Help: use a local variable
void thread_local_read(int n, float a[n][n], float c[n][n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += own_gain * a[j][i];
}
void thread_local_read_followed(int n, float a[n][n], float c[n][n]) {
  const float gain = own_gain;
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += gain * a[j][i];
}

// Help: make that size a constant
void ordered_blocks(int n, float a[n][n], float c[n][n], int block) {
  for (int ii = 0; ii < n; ii += block)
    for (int i = ii; i < ii + block && i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] += a[ii][j];
}
void ordered_blocks_followed(int n, float a[n][n], float c[n][n]) {
  for (int ii = 0; ii < n; ii += 32)
    for (int i = ii; i < ii + 32 && i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] += a[ii][j];
}

// Help: multiply iterators only by sizes
void squared(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[i][j * j];
}
void squared_followed(int n, float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[j][i];
}
