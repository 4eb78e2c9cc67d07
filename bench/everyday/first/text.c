#include <stdint.h>

void upper_case(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int line = 0; line < n; line++)
    for (int at = 0; at < m; at++) {
      uint8_t letter = a[line * m + at];
      c[line * m + at] = letter >= 'a' && letter <= 'z' ? letter - 32 : letter;
    }
}

void count_spaces(int n, int m, const uint8_t *a, const uint8_t *b, int32_t *c) {
  int count = 0;
  for (int line = 0; line < n; line++)
    for (int at = 0; at < m; at++) count += a[line * m + at] == ' ';
  c[0] = count;
}

void hash_lines(int n, int m, const uint8_t *a, const uint8_t *b, uint32_t *c) {
  for (int line = 0; line < n; line++) {
    uint32_t hash = 2166136261u;
    for (int at = 0; at < m; at++) hash = (hash ^ a[line * m + at]) * 16777619u;
    c[line] = hash;
  }
}

void parity(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int disk = 0; disk < n; disk++)
    for (int at = 0; at < m; at++) c[at] ^= a[disk * m + at];
}

void to_hex(int n, int m, const uint8_t *a, const uint8_t *b, uint8_t *c) {
  for (int line = 0; line < n; line++)
    for (int at = 0; at < m; at++) {
      int high = a[line * m + at] >> 4, low = a[line * m + at] & 15;
      c[2 * (line * m + at)] = high + (high < 10 ? '0' : 'a' - 10);
      c[2 * (line * m + at) + 1] = low + (low < 10 ? '0' : 'a' - 10);
    }
}

/* Cubic. */
void mismatches(int n, int m, const uint8_t *a, const uint8_t *b, int32_t *c) {
  for (int read = 0; read < n; read++)
    for (int other = 0; other < m; other++) {
      int count = 0;
      for (int at = 0; at < m; at++) count += a[read * m + at] != b[other * m + at];
      c[read * m + other] = count;
    }
}

void mix_words(int n, int m, const uint64_t *a, const uint64_t *b, uint64_t *c) {
  for (int row = 0; row < n; row++)
    for (int at = 0; at < m; at++) {
      uint64_t word = a[row * m + at] + b[at];
      word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9u;
      c[row * m + at] = word ^ word >> 31;
    }
}
