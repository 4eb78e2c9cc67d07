/* Filters on images of bytes, as a programmer would first write them. Borders repeat the edge. */
#include <stdint.h>

static inline int clamp(int value, int least, int most) {
  return value < least ? least : value > most ? most : value;
}

void box_blur(int h, int w, const uint8_t *x, uint8_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      int sum = 0;
      for (int r = -1; r <= 1; r++)
        for (int s = -1; s <= 1; s++) sum += x[clamp(i + r, 0, h - 1) * w + clamp(j + s, 0, w - 1)];
      y[i * w + j] = (sum + 4) / 9;
    }
}

void gaussian_blur(int h, int w, const uint8_t *x, uint8_t *y) {
  static const int weights[5] = {1, 4, 6, 4, 1};
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      int sum = 0;
      for (int r = 0; r < 5; r++)
        for (int s = 0; s < 5; s++)
          sum += weights[r] * weights[s] * x[clamp(i + r - 2, 0, h - 1) * w + clamp(j + s - 2, 0, w - 1)];
      y[i * w + j] = (sum + 128) >> 8;
    }
}

void sobel(int h, int w, const uint8_t *x, int16_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      const int up = clamp(i - 1, 0, h - 1), down = clamp(i + 1, 0, h - 1);
      const int left = clamp(j - 1, 0, w - 1), right = clamp(j + 1, 0, w - 1);
      y[i * w + j] = x[up * w + right] - x[up * w + left] + 2 * (x[i * w + right] - x[i * w + left]) +
                     x[down * w + right] - x[down * w + left];
    }
}

void erode(int h, int w, const uint8_t *x, uint8_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      uint8_t least = 255;
      for (int r = -1; r <= 1; r++)
        for (int s = -1; s <= 1; s++) {
          const uint8_t own = x[clamp(i + r, 0, h - 1) * w + clamp(j + s, 0, w - 1)];
          if (own < least) least = own;
        }
      y[i * w + j] = least;
    }
}

void threshold(int h, int w, const uint8_t *x, uint8_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) y[i * w + j] = x[i * w + j] > 100 ? 255 : 0;
}

void grey(int h, int w, const uint8_t *x, uint8_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      const uint8_t *pixel = x + 3 * (i * w + j);
      y[i * w + j] = (9798 * pixel[0] + 19235 * pixel[1] + 3735 * pixel[2] + 16384) >> 15;
    }
}

void halve(int h, int w, const uint8_t *x, uint8_t *y) {
  for (int i = 0; i < h / 2; i++)
    for (int j = 0; j < w / 2; j++)
      y[i * (w / 2) + j] = (x[2 * i * w + 2 * j] + x[2 * i * w + 2 * j + 1] +
                            x[(2 * i + 1) * w + 2 * j] + x[(2 * i + 1) * w + 2 * j + 1] + 2) >> 2;
}

void rotate(int h, int w, const uint8_t *x, uint8_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++)
      for (int c = 0; c < 3; c++) y[(j * h + h - 1 - i) * 3 + c] = x[(i * w + j) * 3 + c];
}

void split(int h, int w, const uint8_t *x, uint8_t *red, uint8_t *green, uint8_t *blue) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) {
      red[i * w + j] = x[3 * (i * w + j)];
      green[i * w + j] = x[3 * (i * w + j) + 1];
      blue[i * w + j] = x[3 * (i * w + j) + 2];
    }
}

void blend(int h, int w, const uint8_t *x, const uint8_t *other, uint8_t *y) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++)
      for (int c = 0; c < 3; c++) {
        const int at = (i * w + j) * 3 + c;
        y[at] = (77 * x[at] + 179 * other[at] + 128) >> 8;
      }
}
