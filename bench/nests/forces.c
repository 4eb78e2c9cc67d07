#include <math.h>

/* The pull of all bodies on each one. */
void forces(int n, const float x[n], const float y[n], const float mass[n], float ax[n], float ay[n]) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float sum_x = 0, sum_y = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i];
      float distance = sqrtf(dx * dx + dy * dy + 0.01f);
      float pull = mass[j] / (distance * distance * distance);
      sum_x += dx * pull;
      sum_y += dy * pull;
    }
    ax[i] = sum_x;
    ay[i] = sum_y;
  }
#pragma endscop
}
