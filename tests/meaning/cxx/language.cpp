// Build: g++ -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp -Wall -Wextra -Werror
// Build: clang++-19 -std=c++20 -O1 -march=native -ffp-contract=off -fopenmp
// Tiled: forces with_lambda lambda scaled scaled_2 multiply square shared
// Value types, lambdas, templates and constant evaluation.
#include <algorithm>
#include <cmath>
#include <vector>

#include "../data.h"

// Users multiply their sizes as int.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

namespace physics {

struct Vec {
  float x = 0, y = 0, z = 0;

  Vec operator-(const Vec& other) const { return {x - other.x, y - other.y, z - other.z}; }
  Vec& operator+=(const Vec& other) {
    x += other.x, y += other.y, z += other.z;
    return *this;
  }
  friend Vec operator*(float scale, Vec own) { return {scale * own.x, scale * own.y, scale * own.z}; }
};

inline float dot(const Vec& a, const Vec& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr float kSoftening = 0.01f;

APART void forces(const std::vector<Vec>& at, std::vector<Vec>& force) {
  for (std::size_t i = 0; i < at.size(); ++i) {
    Vec sum;
    for (const auto& [x, y, z] : at) {
      const Vec apart = Vec{x, y, z} - at[i];
      sum += 1 / (dot(apart, apart) + kSoftening) * apart;
    }
    force[i] = sum;
  }
}

}  // namespace physics

APART void with_lambda(int n, const float* a, float* c) {
  const auto at = [=](int i, int j) { return i * n + j; };
  const auto add = [&](int i, int j, auto term) { c[at(i, j)] += term; };
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) add(i, j, a[at(i, k)] * a[at(k, j)]);
}

APART void in_lambda(int n, const float* a, float* c) {
  [&, n](float scale) {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        for (int k = 0; k < n; ++k) c[i * n + j] += scale * a[i * n + k] * a[j * n + k];
  }(0.5f);
}

// The instantiations differ in nothing that their arguments show.
template <int kScale, class T>
APART void scaled(int n, const T* a, T* c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) {
        if constexpr (kScale < 0) {
          c[i * n + j] -= a[i * n + k] * a[k * n + j];
        } else {
          c[i * n + j] += kScale * a[i * n + k] * a[k * n + j];
        }
      }
}

template <class Policy>
struct Matrix {
  int n;
  float* cells;

  APART void multiply(const float* a) {
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        for (int k = 0; k < n; ++k) cells[i * n + j] += Policy::term(a[i * n + k], a[k * n + j]);
  }
};

// The template knows neither of these, and the last has no name outside its function.
struct Times {
  static float term(float a, float b) { return a * b; }
};
namespace {
struct Least {
  static float term(float a, float b) { return std::min(a, b); }
};
}  // namespace

constexpr void square(int n, const float* a, float* c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

constexpr float kSquared = [] {
  float a[4] = {1, 2, 3, 4}, c[4] = {};
  square(2, a, c);
  return c[3];
}();
static_assert(kSquared == 22);

template <class T>
APART void shared(const std::vector<T>& a, std::vector<T>& c, std::size_t n) {
#pragma omp for schedule(static)
  for (std::size_t i = 0; i < c.size() / std::max<std::size_t>(n, 1); ++i)
    for (std::size_t j = 0; j < n; ++j)
      for (std::size_t k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * a[k * n + j];
}

int main() {
  struct Local {
    static float term(float a, float b) { return a - b; }
  };
  for (const int n : {0, 1, 7, 131}) {
    std::vector<float> a(n * n), c(n * n);
    fill(a.data(), a.size(), -1, 1);
    const auto print = [&](const char* name) { show(name, c.data(), c.size() * sizeof(float)); };
    std::vector<physics::Vec> at(n), force(n);
    for (auto& own : at) fill(&own.x, 1, -1, 1), fill(&own.y, 1, -1, 1), fill(&own.z, 1, -1, 1);
    physics::forces(at, force), show("forces", force.data(), n * sizeof force[0]);
    with_lambda(n, a.data(), c.data()), print("with_lambda");
    in_lambda(n, a.data(), c.data()), print("in_lambda");
    scaled<3>(n, a.data(), c.data()), scaled<-1>(n, a.data(), c.data()), print("scaled");
    Matrix<Times>{n, c.data()}.multiply(a.data()), print("times");
    Matrix<Least>{n, c.data()}.multiply(a.data()), print("least");
    Matrix<Local>{n, c.data()}.multiply(a.data()), print("local");
    square(n, a.data(), c.data()), print("square");
#pragma omp parallel num_threads(3)
    shared(a, c, n);
    print("shared");
  }
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
