// Build: gcc -O2 -ffp-contract=off -fopenmp
// Tiled: in_register
// Valid declarations that a call site cannot spell in its usual way, or that lead in circles.
#include <math.h>

#include "../data.h"

enum { N = 200 };
float a[N][N], c[N][N];

APART void in_register(register int n, float *y, const float *x) {
#ifdef DEBUG
  printf("%d\n", n);
#endif
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) y[i * n + j] += x[i * n + k] * x[k * n + j];
}

struct opaque;
APART void without_size(int n, struct opaque *p, struct opaque *q, float (*row)[]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        if (p == q) c[i][j] += a[i][k] * a[k][j];
  puts("between");
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += (*row)[k] * (*row)[j];
}

struct settings { float GAIN; };
static float scaled(const struct settings *own, float x) { return own->GAIN * x; }
#define GAIN 3
APART void member_is_macro(int n, const struct settings *own) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += scaled(own, a[i][k]) * a[k][j];
}

struct link { const struct link *next; double weight; };
extern const struct link second;
const struct link first = {&second, 0.5}, second = {&first, 0.25};
APART void ring(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += exp(first.weight);
}

#define NINE(f) f(s, d) + f(s + 1, d) + f(s + 2, d) + f(s + 3, d) + f(s + 4, d) + f(s + 5, d) + f(s + 6, d) + f(s + 7, d) + f(s + 8, d)
static int low(int s, int d);
static int high(int s, int d) { return d-- == 0 ? s : NINE(low); }
static int low(int s, int d) { return d-- == 0 ? -s : NINE(high); }
APART void recursive(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += high(i + j, 1);
}

int main(void) {
  fill(a[0], N * N, -1, 1);
  in_register(N, c[0], a[0]), SHOW(c);
  without_size(N, NULL, NULL, &a[1]), SHOW(c);
  member_is_macro(N, &(struct settings){2}), SHOW(c);
  ring(N), recursive(N), SHOW(c);
}
