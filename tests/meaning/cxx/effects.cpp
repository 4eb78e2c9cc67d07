// Build: g++ -std=c++17 -O1 -march=native -ffp-contract=off -fopenmp
// Build: clang++-19 -std=c++17 -O1 -march=native -ffp-contract=off -fopenmp
// Tiled: checked by_reference resizes
// What C++ can hide behind a subscript.
#include <cerrno>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "../data.h"

// Users multiply their sizes as int.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

using Vector = std::vector<float>;
long events;

#define PRODUCT(target, term)   \
  for (int i = 0; i < n; ++i)   \
    for (int j = 0; j < n; ++j) \
      for (int k = 0; k < n; ++k) (target) += (term)

APART void checked(int n, const Vector& a, const Vector& b, Vector& c) { PRODUCT(c[i * n + j], a[i * n + k] * b.at(k + j)); }

struct Source {
  virtual ~Source() = default;
  virtual float at(int k) const { return static_cast<float>(k); }
};
struct Counting : Source {
  float at(int k) const override { return static_cast<float>(k + ++events % 3); }
};
APART void virtual_call(int n, const Source& a, Vector& c) { PRODUCT(c[i * n + j], a.at(k)); }

struct Logged {
  const float* data;
  mutable long last = 0;
  float operator[](int at) const { return last = last * 3 % 1000 + at % 2, data[at]; }
};
APART void accessor(int n, const Logged& a, Vector& c) { PRODUCT(c[i * n + j], a[k * n + j]); }

struct Guard {
  float value;
  ~Guard() { ++events; }
};
APART void destructor(int n, const Vector& a, Vector& c) { PRODUCT(c[i * n + j], Guard{a[i * n + k]}.value); }

APART void bits(int n, const Vector& a, std::vector<bool>& c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) c[i * n + j] = a[j * n + i] > 0;
}

APART void by_reference(int n, const float& scale, const Vector& a, Vector& c) {
  PRODUCT(c[i * n + j], scale * a[i * n + k] * a[k * n + j]);
}

struct Table {
  int n;
  int cells[64 * 64];
};
APART void resizes(const Table& table, const int* a, int* c) {
  for (int i = 0; i < table.n; ++i)
    for (int j = 0; j < table.n; ++j)
      for (int k = 0; k < table.n; ++k) c[i * 64 + j] -= a[i * 64 + k] * a[k * 64 + j];
}

int next() { return static_cast<int>(++events % 5); }
float first(int a, int) { return static_cast<float>(a); }
APART void in_either_order(int n, Vector& c) { PRODUCT(c[i * n + j], first(next(), next())); }

inline float shifted_log(float x) { return std::log(x) + 1; }
APART void drops_a_value(int n, const Vector& a, Vector& c) { PRODUCT(c[i * n + j], (shifted_log(a[k]), a[k * n + j])); }

APART float keyword_of_c(int n, const Vector& a, Vector& c) {
  float restrict = 5;
#pragma omp parallel for private(restrict)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      restrict = 0;
      for (int k = 0; k < n; ++k) restrict += a[i * n + k] * a[k * n + j];
      c[i * n + j] = restrict;
    }
  return restrict;
}

int main() {
  const int n = 61;
  Vector a(n * n), c(n * n);
  fill(a.data(), a.size(), -0.1f, 0.1f);
  const auto print = [&](const char* name) { show(name, c.data(), c.size() * sizeof(float)), printf("%ld\n", events); };
  for (const int length : {2 * n - 1, 2 * n - 2, n}) {
    try {
      checked(n, a, Vector(length, 0.5f), c);
    } catch (const std::out_of_range&) {
      ++events;
    }
    print("checked");
  }
  virtual_call(n, Counting(), c), print("virtual");
  const Logged logged{a.data()};
  accessor(n, logged, c), events += logged.last, print("accessor");
  destructor(n, a, c), print("destructor");
  std::vector<bool> flags(n * n);
  bits(n, a, flags);
  for (const bool flag : flags) events = events * 3 % 10007 + flag;
  c = a, by_reference(n, 2, a, c), print("apart");
  by_reference(n, c[n + 3], a, c), print("inside");
  static Table table{60, {}}, ones{1, {1}};
  resizes(table, ones.cells, table.cells), show("table", &table, sizeof table);
  resizes(table, ones.cells, &table.n), show("table", &table, sizeof table);
  in_either_order(n, c), print("order");
  errno = 0, drops_a_value(n, a, c), events = errno, print("errno");
  c[0] = keyword_of_c(n, a, c), print("keyword");
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
