#include <math.h>
#include <stdint.h>

void complex_product(int n, int m, const float *a, const float *b, float *c) {
  for (int frame = 0; frame < n; frame++)
    for (int k = 0; k < m; k++) {
      const float *x = a + 2 * (frame * m + k), *h = b + 2 * k;
      c[2 * (frame * m + k)] = x[0] * h[0] - x[1] * h[1];
      c[2 * (frame * m + k) + 1] = x[0] * h[1] + x[1] * h[0];
    }
}

void peak_levels(int n, int m, const int16_t *a, const int16_t *b, int16_t *c) {
  for (int t = 0; t < n; t++)
    for (int channel = 0; channel < m; channel++)
      if (a[t * m + channel] > c[channel]) c[channel] = a[t * m + channel];
}

void smooth_over_taps(int n, int m, const double *a, const double *b, double *c) {
  for (int block = 0; block < n; block++)
    for (int t = 0; t < m; t++) {
      double sum = 0;
      for (int k = 0; k < 24; k++) sum += b[k] * a[block * m + t + k];
      c[block * m + t] = sum;
    }
}

void delta_decode(int n, int m, const int8_t *a, const int8_t *b, int32_t *c) {
  for (int track = 0; track < n; track++) {
    int32_t level = 0;
    for (int t = 0; t < m; t++) c[track * m + t] = level += a[track * m + t];
  }
}

void soft_clip(int n, int m, const float *a, const float *b, float *c) {
  for (int block = 0; block < n; block++)
    for (int t = 0; t < m; t++) c[block * m + t] = tanhf(3 * a[block * m + t]);
}

void swap_bytes(int n, int m, const uint16_t *a, const uint16_t *b, uint16_t *c) {
  for (long at = 0; at < (long)n * m; at++) c[at] = (uint16_t)(a[at] << 8 | a[at] >> 8);
}

void checksums(int n, int m, const uint8_t *a, const uint8_t *b, uint32_t *c) {
  for (int line = 0; line < n; line++) {
    uint32_t low = 1, high = 0;
    for (int at = 0; at < m; at++) {
      low += a[line * m + at];
      high += low;
    }
    c[line] = high << 16 | (low & 0xFFFF);
  }
}

void shift_letters(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int line = 0; line < n; line++)
    for (int at = 0; at < m; at++) c[line * m + at] = (a[line * m + at] + b[at]) % 26 + 'a';
}

void common_bits(int n, int m, const uint64_t *a, const uint64_t *b, uint64_t *c) {
  for (int set = 0; set < n; set++) {
    uint64_t any = 0;
    for (int word = 0; word < m; word++) any |= a[set * m + word] & b[word];
    c[set] = any;
  }
}

/* Tests b. */
void mix_active_tracks(int n, int m, const int16_t *a, const int16_t *b, int32_t *c) {
  for (int track = 0; track < n; track++)
    if (b[track] != 0)
      for (int t = 0; t < m; t++) c[track * m + t] = a[track * m + t] * b[track];
}
