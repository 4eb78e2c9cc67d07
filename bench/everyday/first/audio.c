#include <math.h>
#include <stdint.h>

void mix(int n, int m, const int16_t *a, const int16_t *b, int16_t *c) {
  for (int block = 0; block < n; block++)
    for (int t = 0; t < m; t++) {
      int sum = a[block * m + t] + b[block * m + t];
      c[block * m + t] = sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum;
    }
}

void split_channels(int n, int m, const int16_t *a, const int16_t *b, int16_t *c) {
  for (int t = 0; t < n; t++)
    for (int channel = 0; channel < m; channel++) c[channel * n + t] = a[t * m + channel];
}

void join_stereo(int n, int m, const float *a, const float *b, float *c) {
  for (int block = 0; block < n; block++)
    for (int t = 0; t < m; t++) {
      c[2 * (block * m + t)] = a[block * m + t];
      c[2 * (block * m + t) + 1] = b[block * m + t];
    }
}

void to_float(int n, int m, const int16_t *a, const int16_t *b, float *c) {
  for (int block = 0; block < n; block++)
    for (int t = 0; t < m; t++) c[block * m + t] = a[block * m + t] * (1.0f / 32768);
}

void fixed_fir(int n, int m, const int16_t *a, const int16_t *b, int16_t *c) {
  for (int block = 0; block < n; block++)
    for (int t = 0; t < m; t++) {
      int32_t sum = 0;
      for (int k = 0; k < 32; k++) sum += a[block * m + t + k] * b[k];
      c[block * m + t] = sum >> 15;
    }
}

void one_pole(int n, int m, const float *a, const float *b, float *c) {
  for (int channel = 0; channel < n; channel++) {
    float state = 0;
    for (int t = 0; t < m; t++) {
      state += 0.1f * (a[channel * m + t] - state);
      c[channel * m + t] = state;
    }
  }
}

void frame_energy(int n, int m, const float *a, const float *b, float *c) {
  for (int frame = 0; frame < n; frame++) {
    float sum = 0;
    for (int t = 0; t < m; t++) sum += a[frame * m + t] * a[frame * m + t];
    c[frame] = sqrtf(sum / m);
  }
}

void decibels(int n, int m, const float *a, const float *b, float *c) {
  for (int frame = 0; frame < n; frame++)
    for (int bin = 0; bin < m; bin++) {
      float re = a[2 * (frame * m + bin)], im = a[2 * (frame * m + bin) + 1];
      c[frame * m + bin] = 10 * log10f(re * re + im * im + 1e-9f);
    }
}

/* Cubic. */
void fourier(int n, int m, const float *a, const float *b, float *c) {
#pragma omp parallel for
  for (int frame = 0; frame < n / 16; frame++)
    for (int bin = 0; bin < m; bin++) {
      float re = 0, im = 0;
      for (int t = 0; t < m; t++) {
        re += a[frame * m + t] * cosf(b[bin] * t);
        im += a[frame * m + t] * sinf(b[bin] * t);
      }
      c[frame * m + bin] = re * re + im * im;
    }
}
