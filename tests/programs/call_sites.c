/* What the call site reads or divides, and the source would not. */
#include <limits.h>
#include <math.h>
#include <stdint.h>

#include "checks.h"

struct walk {
  int step;
  unsigned char *bytes;
};

struct point {
  float x, y;
};

static float A[300][300], B[300][300], line[3000];
static int table[256];

static void wrapped_subscript(int n, unsigned hash) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int factor = table[(uint8_t)hash];
      B[i][j] += A[j][i] * factor;
    }
#pragma endscop
}

static void wrapped_guard(int n, int x, int low, unsigned width, int divisor) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      B[i][j] += (unsigned)(x - low) < width ? line[j + n / divisor] * A[j][i] : A[j][i];
#pragma endscop
}

static void wrapped_bound(int n, unsigned last, int divisor) {
#pragma scop
  for (unsigned i = 0; i < last + 1; i++)
    for (int j = 0; j < n; j++) B[i][j] += A[j][i] * line[j + n / divisor];
#pragma endscop
}

static void distant_bounds(long low, long high, int n, int divisor) {
#pragma scop
  for (long i = low; i < high; i++)
    for (int j = 0; j < n / divisor; j++) B[i][j] += A[j][i];
#pragma endscop
}

static void effect_in_a_call(int n, float x, int *calls) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) B[i][j] += A[j][i] * expf((++*calls, x));
#pragma endscop
}

static void pointer_only_tested(int n, const struct walk *walk, unsigned char *cleared) {
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++) B[i][j] += A[p][j] * A[i][p] * (walk->bytes ? 1 : 2);
    cleared[0] = 0;
  }
#pragma endscop
}

static void step_behind_a_pointer(int n, const struct walk *walk) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j += walk->step) B[i][j] += A[j][i];
#pragma endscop
}

static void same_point(int n, const struct point *p, const struct point *q) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) B[i][j] += A[j][i] * (p == q ? 2 : 3);
#pragma endscop
}

static void pointer_in_a_union(int n, int moves) {
  union {
    float *row;
    uintptr_t address;
  } both = {line};
  uintptr_t other = 0, *moved = moves ? &both.address : &other;
#pragma scop
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++) B[i][j] += both.row[p] * A[p][j];
    moved[0] += sizeof(float);
  }
#pragma endscop
}

/* The first bytes that it stores may be those of the pointer to the struct. */
static void overwritten_pointer(int n, struct walk **walk, unsigned char *to, const unsigned char *from) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      to[i * n + j] = from[j * n + i];
      if (i > 0) B[i][j] += (*walk)->step;
    }
#pragma endscop
}

int main(void) {
  FILL(float, A);
  FILL(float, line);
  FILL(int, table);
  for (int s = 0; s < SIZE_COUNT; s++) {
    const int n = sizes[s];
    wrapped_subscript(n, 7);
    wrapped_subscript(n, 0x9E3779B9);
    wrapped_guard(n, 6, 5, 3, 2);
    wrapped_guard(n, 1, 5, 3, 0);
    wrapped_bound(n, (unsigned)n, 2);
    wrapped_bound(n, -1u, 0);
    struct walk first = {1, 0}, second = {5, 0};
    distant_bounds(0, n, n, 2);
    distant_bounds(LONG_MAX, LONG_MIN, n, 0);
    int calls = 0;
    effect_in_a_call(n, 0, &calls);
    printf("%d\n", calls);
    struct walk tested = {1, (unsigned char *)8};
    pointer_only_tested(n, &tested, (unsigned char *)&calls);
    pointer_only_tested(n, &tested, (unsigned char *)&tested.bytes);
    step_behind_a_pointer(n, n == 0 ? NULL : &first);
    same_point(n, (struct point *)line, (struct point *)line);
    same_point(n, (struct point *)line, (struct point *)(line + 1));
    pointer_in_a_union(n, 0);
    pointer_in_a_union(n, 1);

    static struct walk *pointers[101 * 101 / sizeof(void *) + 1];
    static unsigned char from[101 * 101], to[101 * 101];
    struct walk *later = &second;
    for (int byte = 0; n >= 8 && byte < 8; byte++) from[byte * n] = ((unsigned char *)&later)[byte];
    pointers[0] = &first;
    overwritten_pointer(n, pointers, to, from);
    if (n >= 8) overwritten_pointer(n, pointers, (unsigned char *)pointers, from);
    PRINT(B);
  }
  return 0;
}
