// Build: g++ -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp
// Build: clang++-19 -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp -stdlib=libc++
// Tiled: own_lengths by_ranges with_lambda on_team rotated widest
#include <algorithm>
#include <complex>
#include <vector>

#include "../data.h"

using Rows = std::vector<std::vector<float>>;
using Size = std::size_t;

APART void own_lengths(const Rows& a, const Rows& b, Rows& c) {
  for (Size i = 0; i < c.size(); ++i)
    for (Size j = 0; j < c[i].size(); ++j)
      for (Size k = 0; k < a[i].size(); ++k) c[i][j] += a[i][k] * b[k][j];
}

APART void by_ranges(Rows& rows) {
  for (auto& row : rows)
    for (float& value : row) value = std::sqrt((value * value) + 1) / (std::abs(value) + 3);
}

template <class Body>
void for_box(Size rows, Size columns, const Body& body) {
  for (Size i = 0; i < rows; ++i)
    for (Size j = 0; j < columns; ++j) body(i, j);
}

template <class Body>
void in_parallel(Size count, Body body) {
#pragma omp parallel for schedule(static)
  for (Size i = 0; i < count; ++i) body(i);
}

APART void with_lambda(Size n, const Rows& a, const Rows& b, Rows& c) {
  for_box(n, n, [&](Size i, Size j) {
    for (Size k = 0; k < n; ++k) c[i][j] += a[i][k] * b[k][j];
  });
}

APART void on_team(Size n, const Rows& a, const Rows& b, Rows& c) {
  if (n > 0)
    in_parallel(n, [&, n](Size i) {
      for (Size j = 0; j < n; ++j)
        for (Size k = 0; k < n; ++k) c[i][j] -= a[i][k] * b[k][j];
    });
  else
    c.clear();
}

APART void rotated(Size n, const std::complex<float>* turns, std::complex<float>* z) {
#pragma omp parallel for
  for (Size i = 0; i < n; ++i)
    for (Size j = 0; j < n; ++j) z[(i * n) + j] *= turns[(i * n) + j];
}

APART void widest(Size n, const Rows& a, const Rows& b, Rows& c) {
  for (Size i = 0; i < n; ++i)
    for (Size j = 0; j < n; ++j)
      for (Size k = 0; k < n; ++k)
        c[i][j] = std::max({c[i][j], std::min({a[i][k], b[k][j], 0.9f})});
}

// Compilers differ on whether they round the integer to 16 bits first.
APART void counted(Size n, const _Float16* halves, int* counts) {
  for (Size i = 0; i < n; ++i)
    for (Size j = 0; j < n; ++j) counts[(j * n) + i] += halves[(i * n) + j];  // NOLINT
}

namespace {

Rows rows_of(Size n) {
  Rows rows(n, std::vector<float>(n));
  for (auto& row : rows) fill(row.data(), n, -1, 1);
  return rows;
}

void show_rows(const char* name, const Rows& rows) {
  std::vector<float> all;
  for (const auto& row : rows) all.insert(all.end(), row.begin(), row.end());
  show(name, all.data(), all.size() * sizeof(float));
}

}  // namespace

int main() {
  for (const Size n : {0, 1, 7, 211}) {
    Rows a = rows_of(n), b = rows_of(n), c = rows_of(n);
    widest(n, a, b, c);
    with_lambda(n, a, b, c);
    on_team(n, a, b, c);
    own_lengths(a, b, c);
    by_ranges(c);
    show_rows("even", c);
    for (const Size row : {Size{0}, n / 2, n - 1}) {
      for (Rows* uneven : {&a, &c}) {
        if (n == 0) continue;
        (*uneven)[row].pop_back();
        own_lengths(a, b, c);
        by_ranges(c);
        (*uneven)[row].push_back(1);
        show_rows("uneven", c);
      }
    }
    std::vector<int> counts(n * n, 4096);
    counted(n, std::vector<_Float16>(n * n, 1).data(), counts.data());
    show("counted", counts.data(), counts.size() * sizeof(int));
    std::vector<std::complex<float>> z(n * n), turns(n * n);
    fill(reinterpret_cast<float*>(z.data()), 2 * n * n, -1, 1);
    fill(reinterpret_cast<float*>(turns.data()), 2 * n * n, -1, 1);
    if (n > 0) z.back() = {INFINITY, NAN};
    rotated(n, turns.data(), z.data());
    show("rotated", z.data(), z.size() * sizeof(z[0]));
  }
}
