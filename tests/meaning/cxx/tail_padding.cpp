// Build: g++ -std=c++20 -O2 -ffp-contract=off -fopenmp -w
// g++ 12 puts the derived member into the base's padding, and Clang behind it.
#include "../data.h"

constexpr int N = 300;
float a[N][N], b[N][N];

struct Base {
  double x;
  float y;
  Base() = default;
};
struct Derived : Base {
  float d;
};

APART void of_records(int n, const Derived* records) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] += records[j * n + i].d + a[j][i];
}

int main() {
  static Derived records[2 * N * N];
  fill(a[0], size_t{N} * N, -1, 1);
  for (int at = 0; at < N * N; at++) records[at].d = static_cast<float>(at % 5);
  of_records(N, records), SHOW(b);
}
