/* Loops whose iterations are alike only in groups, and filters that take two taps at a time. */
#include <stdint.h>

#include "checks.h"

static uint8_t *bytes(size_t count) {
  uint8_t *data = malloc(count);
  for (size_t at = 0; at < count; at++) data[at] = (uint8_t)next_random();
  return data;
}

static void *shorts(size_t count) {
  int16_t *data = (int16_t *)bytes(2 * count);
  for (size_t at = 0; at < count; at++)
    if (next_random() % 3 == 0) data[at] = INT16_MIN;
  return data;
}

static void finish(void *data, size_t count) {
  print_hash(data, count);
  free(data);
}

static uint8_t clip(int value) { return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value); }

static void enlarge(int n, int half, const uint16_t *a, uint16_t *c) {
#pragma tilewright vectorize_body(c, x)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) c[y * n + x] = a[y / 2 * half + x / 2];
}

/* The tiles start within a group. */
static void thirds(int from, int n, const float *a, float *c) {
#pragma tilewright tile(c, x = 50); vectorize_body(c, x)
  for (int x = from; x < 3 * n; x++) c[x] = a[x / 3] * (float)(x % 3) + a[(x + 1) / 3];
}

static void chroma(int n, int half, const uint8_t *luma, const uint8_t *u, const uint8_t *v, uint8_t *rgb) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const int l = 298 * (luma[y * n + x] - 16) + 128;
      const int blue = u[(y >> 1) * half + (x >> 1)] - 128, red = v[(y >> 1) * half + (x >> 1)] - 128;
      rgb[3 * (y * n + x)] = clip((l + 409 * red) >> 8);
      rgb[3 * (y * n + x) + 1] = clip((l - 100 * blue - 208 * red) >> 8);
      rgb[3 * (y * n + x) + 2] = clip((l + 516 * blue) >> 8);
    }
#pragma endscop
}

static void unpack_bits(int n, const uint8_t *a, uint8_t *c) {
#pragma tilewright vectorize_body(c, x)
  for (int x = 0; x < n * n; x++) c[x] = a[x >> 3] & (128 >> (x & 7)) ? 255 : 0;
}

static void checker(int n, const uint8_t *a, uint8_t *c) {
#pragma tilewright vectorize_body(c, x)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      c[y * n + x] = (uint8_t)(x % 2 ? a[y * n + x] >> 1 : c[y * n + x] + ((x + y) & 3));
}

/* Left of zero, a remainder is negative. */
static void signed_phases(int n, int8_t *c) {
#pragma tilewright vectorize_body(c, x)
  for (int x = -n; x < n; x++) c[x + n] = (int8_t)(x % 4 + 8 * (x & 3));
}

static void interpolate(int n, const uint8_t *a, uint8_t *c) {
#pragma tilewright vectorize_body(c, x)
  for (int x = 0; x < 2 * n; x++)
    c[x] = (uint8_t)((a[x / 2] + (x + 1 < 2 * n ? a[(x + 1) / 2] : 7) + (x > 2 ? a[(x - 3) / 2] : 9)) / 3);
}

/* Rows of odd length start in the same phase, so they cannot run on as one. */
static void alternate(int n, const uint8_t *a, uint8_t *c) {
#pragma scop
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const uint8_t both[2] = {a[y * n + x], (uint8_t)~c[y * n + x]};
      c[y * n + x] = both[x % 2];
    }
#pragma endscop
}

static int weigh(int n, const uint8_t *a, const uint8_t *weights) {
  int sum = 0;
#pragma tilewright vectorize_body(sum, x)
  for (int x = 0; x < n * n; x++) sum += a[x / 2] * weights[x % 4];
  return sum;
}

static void filter(int n, const int16_t *a, const int16_t *taps, int16_t *c) {
#pragma tilewright expand(sum); pair(c, k); vectorize_body(c, t)
  for (int t = 0; t < n; t++) {
    uint32_t sum = 5;
    for (int k = 0; k < 8; k++) sum += (uint32_t)(a[t + k] * taps[k]);
    c[t] = (int16_t)(sum >> 15);
  }
}

/* The last tap of each row has no partner. */
static void convolve(int n, const uint8_t *a, const int16_t *taps, int32_t *c) {
#pragma tilewright expand(sum); pair(c, s); vectorize_body(c, x)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int sum = 0;
      for (int r = 0; r < 3; r++)
        for (int s = 0; s < 3; s++) sum += taps[3 * r + s] * a[(y + r) * (n + 2) + x + s];
      c[y * n + x] = sum;
    }
}

int main(void) {
  for (int size = 0; size < SIZE_COUNT; size++) {
    const int n = sizes[size], half = (n + 1) / 2;
    const size_t all = (size_t)(n * n), quarter = (size_t)(half * half), row = (size_t)n;
    uint16_t *small = shorts(quarter), *large = shorts(all);
    enlarge(n, half, small, large);
    finish(small, 0), finish(large, 2 * all);
    for (int from = 0; from < 3; from++) {
      float *few = floats(row + 1), *many = floats(3 * row);
      thirds(from, n, few, many);
      free(few), print_and_free(many, 3 * row);
    }
    uint8_t *luma = bytes(all), *u = bytes(quarter), *v = bytes(quarter), *rgb = bytes(3 * all);
    chroma(n, half, luma, u, v, rgb);
    free(u), free(v), finish(rgb, 3 * all);
    uint8_t *packed = bytes((all + 7) / 8), *plain = bytes(all);
    unpack_bits(n, packed, plain);
    checker(n, luma, plain);
    alternate(n, luma, plain);
    free(packed), finish(plain, all);
    uint8_t *line = bytes(row), *twice = bytes(2 * row), *weights = bytes(4);
    signed_phases(n, (int8_t *)twice);
    print_hash(twice, 2 * row);
    interpolate(n, line, twice);
    printf("%d\n", weigh(n, luma, weights));
    free(line), free(luma), free(weights), finish(twice, 2 * row);
    int16_t *samples = shorts(row + 7), *taps = shorts(9), *filtered = shorts(row);
    filter(n, samples, taps, filtered);
    uint8_t *image = bytes((row + 2) * (row + 2));
    int32_t *sums = shorts(2 * all);
    convolve(n, image, taps, sums);
    free(samples), free(taps), free(image), finish(filtered, 2 * row), finish(sums, 4 * all);
  }
  return 0;
}
