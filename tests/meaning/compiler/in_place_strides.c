// gcc 12 counts the addresses of these loops from null, and then takes them for dead code.
// Build: gcc -O2 -fopenmp
// Build: gcc -O3 -march=native -fopenmp
// Tiled: halve ratios
#include "../data.h"

enum { N = 700 };
static unsigned char image[N * N];

APART void halve(int n, int m, unsigned char *o) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m / 2; x++) o[y * m + x] = (o[y * m + 2 * x] + o[y * m + 2 * x + 1]) / 2;
}
APART void ratios(int n, int m, unsigned char *o) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m / 2; x++)
      if (o[y * m + 2 * x] > 9) o[y * m + x] = o[y * m + 2 * x] / (o[y * m + 2 * x + 1] | 1);
}

int main(void) {
  for (int at = 0; at < N * N; at++) image[at] = (unsigned char)(at * 37 % 251);
  halve(N, N, image), SHOW(image);
  ratios(N, N, image), SHOW(image);
}
