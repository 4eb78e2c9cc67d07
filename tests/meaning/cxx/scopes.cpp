// Build: g++ -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp
// Build: clang++-19 -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp
// Tiled: picked
// Names, captures and copies that mean something else than they seem to.
#include "../data.h"

constexpr int n = 48;
float a[n][n], b[n][n], c[n][n], weights[n] = {1, 2, 3};

#define PRODUCT(factor)         \
  for (int i = 0; i < n; ++i)   \
    for (int j = 0; j < n; ++j) \
      for (int k = 0; k < n; ++k) (c[i][j] += a[i][k] * b[k][j] * (factor))

struct Pair {
  float first, second;
};
template <class T>
APART void shadowed(T scale, Pair pair) {
  const auto outer = [&] { return scale; };
  {
    auto [scale, other] = pair;
    PRODUCT(outer() * other + scale);
  }
}

struct Constants {
  static constexpr float* table = weights;
};
APART void constant_pointer() { PRODUCT(Constants::table[k]); }

APART void picked(bool is_rows) {
  int rows = n;
  int columns = n;
  (is_rows ? rows : columns) = n - 5;
  for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      for (int k = 0; k < n; ++k) c[i][j] += a[i][k] * b[k][j];
}

APART void thrown() { throw 1; }
APART float caught() {
  float last = -1;
  try {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        for (int k = 0; k < n; ++k) c[i][j] += a[i][k] * b[k][j];
        last = c[i][j];
      }
    thrown();
  } catch (int) {
    return last;
  }
  return 0;
}

struct Counted {
  float copies = 0;
  Counted() = default;
  Counted(const Counted& other) : copies(other.copies + 1) {}
};
inline Counted named_result() {
  Counted result;
  return result;
}
APART void elided() { PRODUCT(1 + named_result().copies); }

struct Derived : Counted, Pair {};
inline float presence(const Pair* pair) { return pair != nullptr ? 2 : 1; }
APART void null_base(const Derived* derived) { PRODUCT(presence(derived)); }

template <int kFactor>
const auto scaled_by = [](auto scale) -> void { PRODUCT(scale * kFactor); };

struct Team {
  float sum = -1;
  APART void private_member() {
#pragma omp parallel for private(sum)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        sum = 0;
        for (int k = 0; k < n; ++k) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
  }
};

APART void private_reference(float& sum) {
#pragma omp parallel for private(sum)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i][k] * a[k][j];
      c[i][j] = sum;
    }
}

int main() {
  fill(*a, COUNT(a) * n, -1, 1), fill(*b, COUNT(b) * n, -1, 1);
  shadowed(3.0F, {7, 2}), SHOW(c);
  constant_pointer(), SHOW(c);
  picked(true), SHOW(c);
  printf("%a\n", caught()), SHOW(c);
  elided(), SHOW(c);
  null_base(nullptr), SHOW(c);
  scaled_by<2>(1.0F), scaled_by<3>(1.0F), SHOW(c);
  auto growing = [scale = 1.0F]() mutable {
    for (int pass = 0; pass < 2; ++pass) {
      PRODUCT(scale);
      scale += 1;
    }
  };
  growing(), growing(), SHOW(c);
  Team team;
  team.private_member(), SHOW(c);
  private_reference(team.sum), SHOW(c);
  printf("%a\n", team.sum);
}
