/* Whole pixels that move, fields that widen, constant weights, and steps that are most often 1. */
#include <stdint.h>

#include "checks.h"

static const signed char kEdges[3][3] = {{1, 0, -1}, {2, 0, -2}, {1}};

static void rotate_rgb(int h, int w, const uint8_t *from, uint8_t *to) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 3; c++) to[(x * h + h - 1 - y) * 3 + c] = from[(y * w + x) * 3 + c];
#pragma endscop
}

static void rotate_back_rgba(int h, int w, const uint8_t *from, uint8_t *to) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < 4; c++) to[(y * w + x) * 4 + c] = from[(x * h + h - 1 - y) * 4 + c];
#pragma endscop
}

static void transpose_deep(int h, int w, const uint16_t *from, uint16_t *to) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      to[(x * h + y) * 3] = from[(y * w + x) * 3];
      to[(x * h + y) * 3 + 1] = from[(y * w + x) * 3 + 1];
      to[(x * h + y) * 3 + 2] = from[(y * w + x) * 3 + 2];
    }
#pragma endscop
}

static void grey(int h, int w, const uint8_t *from, uint8_t *to) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      const uint8_t *pixel = from + 3 * (y * w + x);
      to[y * w + x] = (uint8_t)((9798 * pixel[0] + 19235 * pixel[1] + 3735 * pixel[2]) >> 15);
    }
#pragma endscop
}

static void mirrored_difference(int h, int w, const int8_t *from, int16_t *to) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      to[y * w + x] = (int16_t)(from[2 * (y * w + w - 1 - x)] - 3 * from[2 * (y * w + w - 1 - x) + 1]);
#pragma endscop
}

static void edges(int h, int w, const uint8_t *from, int16_t *to) {
#pragma scop
  for (int y = 0; y < h - 2; y++)
    for (int x = 0; x < w - 2; x++) {
      int sum = 0;
      for (int r = 0; r < 3; r++)
        for (int s = 0; s < 3; s++) sum += kEdges[r][s] * from[(y + r) * w + x + s];
      to[y * w + x] = (int16_t)sum;
    }
#pragma endscop
}

static void one_channel(int h, int w, int step, const uint8_t *from, uint8_t *to) {
#pragma scop
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) to[y * w + x] = (uint8_t)(from[(y * w + x) * step] / 3);
#pragma endscop
}

/* Runs `call` on arrays that have just as many bytes for each pixel as it needs. */
#define RUN(from_bytes, to_bytes, call)                                         \
  {                                                                             \
    void *from = malloc((size_t)h * w * from_bytes), *to = calloc((size_t)h * w, to_bytes); \
    for (int at = 0; at < h * w * from_bytes; at++) ((uint8_t *)from)[at] = (uint8_t)next_random(); \
    call;                                                                       \
    print_hash(to, (size_t)h * w * to_bytes);                                   \
    free(from), free(to);                                                       \
  }

int main(void) {
  for (int s = 0; s < SIZE_COUNT * SIZE_COUNT; s += 2) {
    const int h = sizes[s / SIZE_COUNT], w = sizes[s % SIZE_COUNT];
    RUN(3, 3, rotate_rgb(h, w, from, to))
    RUN(4, 4, rotate_back_rgba(h, w, from, to))
    RUN(6, 6, transpose_deep(h, w, from, to))
    RUN(3, 1, grey(h, w, from, to))
    RUN(2, 2, mirrored_difference(h, w, from, to))
    RUN(1, 2, edges(h, w, from, to))
    for (int step = 1; step < 4; step++) RUN(step, 1, one_channel(h, w, step, from, to))
  }
  return 0;
}
