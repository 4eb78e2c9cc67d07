// Reads that no lane moves, under a test that each lane makes for itself.
void shade(int n, const float *corners, const short *offset, int *pixels) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      const int first = 3 * x - y, second = 2 * y - x;
      if ((first | second) >= 0)
        pixels[y * n + x] = (int)(first * corners[0] + second * corners[y]) + offset[1];
    }
}
