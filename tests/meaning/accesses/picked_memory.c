// Build: gcc -O2 -ffp-contract=off -fopenmp
// Tiled: promoted chosen
// Addresses that look alike and are not, and copies that change what picks their source.
#include <string.h>

#include "../data.h"

enum { N = 200 };
float a[N][N], b[N][N], c[N][N], *rows[N];

APART void null_rows(int n) {
  for (int i = 0; i < n; i++) {
    if (rows[i] == NULL) continue;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += rows[i][k] * b[k][j];
  }
}

struct sides { float *left, *right; } both[N];
APART void either_member(int n, const struct sides *s, int side) {
  for (int i = 0; i < n; i++) {
    const float *p;
    if (side) p = s[i].left; else p = s[i].right;
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += p[k] * b[k][j];
  }
}

struct node { int next, value; } pool[256], nodes[3 * N][3 * N];
APART void follow(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) nodes[i][j] = pool[nodes[i][j].next];
}

int next[256][3 * N], state[3 * N][3 * N];
APART void advance(int n) {
  for (int i = 0; i < n; i++)
    for (int t = 0; t < 3; t++) memcpy(state[i], next[state[i][0]], n * sizeof(int));
}

// The remainder is negative only in the second loop.
const float levels[8] = {10, 11, 12, 13, 14, 15, 16, 17};
APART void chosen(int n) {
#pragma tilewright let shares = tile(a, i = 8); parallel(shares)
  for (int i = 0; i < n; i++) {
    for (int j = 1; j < n; j++) a[i][j] = levels[1 + (state[i][j] >= 0 ? (j - 1) % 4 : 0)];
    for (int j = 0; j < n; j++) b[i][j] = levels[1 + (state[i][j] >= 0 ? (j - 1) % 4 : 0)];
  }
}

struct generator { unsigned state; };
static unsigned draw(struct generator *own) { return own->state = own->state * 1664525u + 1013904223u; }
static int mix(unsigned first, unsigned second) { return first / 2 - second; }
static int bump(int *count) { return ++*count; }
APART void unsequenced(int n) {
  for (int i = 0; i < n; i++) {
    struct generator own = {i};
    for (int j = 0; j < n; j++) state[i][j] = mix(draw(&own), draw(&own)) >> 8;
  }
  puts("between");
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) nodes[i][j].value = state[i][j] * 10 + bump(&state[i][j]);
}

APART void promoted(int n, int m, const float *terms, float *sums, float *marks) {
#pragma tilewright distribute(sums); let runs = tile(sums, i = 8); promote(sums, sums, into = runs)
  for (int i = 0; i < n; i++) {
    marks[i] = 1;
    for (int k = 0; k < m; k++) sums[i] += terms[i * m + k];
  }
}

int main(void) {
  fill(a[0], N * N, -1, 1), fill(b[0], N * N, -1, 1);
  for (int i = 0; i < N; i++) rows[i] = i == 7 ? NULL : a[i], both[i] = (struct sides){a[i], b[i]};
  for (int at = 0; at < 256; at++) pool[at] = (struct node){(at + 1) % 256, 10 * at};
  for (int at = 0; at < 256 * 3 * N; at++) next[at / (3 * N)][at % (3 * N)] = (at / (3 * N) + 1) % 256;
  null_rows(N), SHOW(c);
  either_member(N, both, 0), SHOW(c);
  follow(3 * N), SHOW(nodes);
  advance(3 * N), SHOW(state);
  chosen(N), SHOW(a), SHOW(b);
  unsequenced(3 * N), SHOW(state), SHOW(nodes);
  promoted(N, 0, NULL, NULL, a[0]), promoted(N, N, b[0], c[0], a[1]), SHOW(a), SHOW(c);
}
