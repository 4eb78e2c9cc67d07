// Build: g++ -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp -Wall -Wextra -Werror
// Build: clang++-19 -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp -stdlib=libc++
// Tiled: vectors nested arrays spans valarrays pointers Grid iterators algorithms
// One product, on each kind of container.
#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <span>
#include <valarray>
#include <vector>

#include "../data.h"

// Users multiply their sizes as int.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

using Vector = std::vector<float>;
using Rows = std::vector<Vector>;
constexpr std::size_t kSide = 67;
using Square = std::array<std::array<float, kSide>, kSide>;

APART void vectors(int n, const Vector& a, const Vector& b, Vector& c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

APART void nested(const Rows& a, const Rows& b, Rows& c) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    auto& row = c[i];
    for (std::size_t j = 0; j < b[0].size(); ++j)
      for (std::size_t k = 0; k < b.size(); ++k) row[j] += a[i][k] * b[k][j];
  }
}

APART void arrays(const Square& a, const Square& b, Square& c) {
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t j = 0; j < kSide; ++j)
      for (std::size_t k = 0; k < a[i].size(); ++k) c[i][j] += a[i][k] * b[k][j];
}

APART void spans(std::size_t n, std::span<const float> a, std::span<const float> b, std::span<float> c) {
  for (std::size_t i = 0; i < n; ++i) {
    const auto row = c.subspan(i * n, n);
    for (std::size_t j = 0; j < row.size(); ++j)
      for (std::size_t k = 0; k < n; ++k) row[j] += a[i * n + k] * b[k * n + j];
  }
}

APART void valarrays(int n, const std::valarray<float>& a, std::valarray<float>& c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

APART void pointers(int n, const float* a, const std::unique_ptr<float[]>& c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

class Grid {
 public:
  Grid(int side, Vector cells) : side_(side), cells_(std::move(cells)) {}

  float& operator()(int i, int j) { return cells_[i * side_ + j]; }
  float operator()(int i, int j) const { return cells_[i * side_ + j]; }
  const Vector& cells() const { return cells_; }

  APART Grid& operator*=(const Grid& other) {
    const Grid old = *this;
    for (int i = 0; i < side_; ++i)
      for (int j = 0; j < side_; ++j) {
        float sum = 0;
        for (int k = 0; k < side_; ++k) sum += old(i, k) * other(k, j);
        (*this)(i, j) = std::clamp(sum, -2.0f, 2.0f);
      }
    return *this;
  }

 private:
  int side_;
  Vector cells_;
};

APART void iterators(const Vector& a, const Vector& b, Vector& c) {
  auto out = c.begin();
  for (const float x : a) {
    float sum = 0;
    for (auto y = b.begin(); y != b.end(); ++y) sum += std::abs(x - *y);
    *out++ = sum;
  }
}

APART void algorithms(int n, const Vector& a, Vector& b, Vector& c) {
  for (int i = 0; i < n; ++i) {
    std::copy(a.begin() + i * n, a.begin() + (i + 1) * n, b.begin() + i * n);
    std::fill(c.begin() + i * n, c.begin() + (i + 1) * n, std::accumulate(a.begin() + i * n, a.begin() + (i + 1) * n, 0.0f));
  }
}

Vector made(std::size_t count) {
  Vector data(count);
  fill(data.data(), count, -1, 1);
  return data;
}

void print(const char* name, const Vector& data) { show(name, data.data(), data.size() * sizeof(float)); }

int main() {
  for (const int n : {0, 1, 7, 67, 301}) {
    const Vector a = made(n * n), b = made(n * n);
    Vector c = made(n * n), d = made(n * n);
    vectors(n, a, b, c), print("vectors", c);
    vectors(n, c, b, c), print("overlapping", c);
    c = made(n * n), spans(n, a, b, c), print("spans", c);
    Rows left, right, result;
    for (int i = 0; i < n; ++i) left.push_back(made(n)), right.push_back(made(n)), result.push_back(made(n));
    nested(left, right, result);
    for (const Vector& row : result) c.insert(c.end(), row.begin(), row.end());
    print("nested", c);
    std::valarray<float> values(a.data(), a.size()), sums(b.data(), b.size());
    valarrays(n, values, sums), print("valarrays", {std::begin(sums), std::end(sums)});
    const auto owned = std::make_unique<float[]>(n * n);
    pointers(n, a.data(), owned), show("pointers", owned.get(), n * n * sizeof(float));
    Grid grid(n, a);
    print("grid", (grid *= Grid(n, b)).cells());
    iterators(made(n), made(n + 100), c), print("iterators", c);
    algorithms(n, a, d, c), print("copied", d), print("filled", c);
  }
  static Square a, c;
  for (auto& row : a) fill(row.data(), kSide, -1, 1);
  arrays(a, a, c), show("arrays", &c, sizeof c);
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
