// Build: g++ -std=c++17 -O1 -march=native -ffp-contract=off -fopenmp
// Build: clang++-19 -std=c++17 -O1 -march=native -ffp-contract=off -fopenmp -stdlib=libc++
// Tiled: product scaled
// Products of complex numbers, whose infinite factors the plain formula would turn into NaN.
#include <cmath>
#include <complex>
#include <vector>

#include "../data.h"

// Users multiply their sizes as int.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

using Complex = std::complex<float>;
using Vector = std::vector<Complex>;

APART void product(int n, const Vector& a, const Vector& b, Vector& c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

APART void scaled(int n, Complex alpha, const Vector& a, const Vector& b, Vector& c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      Complex sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i * n + k] * std::conj(b[j * n + k]);
      c[i * n + j] = alpha * sum;
    }
}

void print(const char* name, Vector c) {
  for (Complex& own : c) own = {std::isnan(own.real()) ? 7 : own.real(), std::isnan(own.imag()) ? 7 : own.imag()};
  show(name, c.data(), c.size() * sizeof c[0]);
}

int main() {
  for (const int n : {0, 1, 7, 67}) {
    for (const Complex special : {Complex(1, 2), {INFINITY, INFINITY}, {INFINITY, NAN}, {NAN, 1}, {3e38f, -3e38f}}) {
      Vector a(n * n), b(n * n), c(n * n);
      fill(reinterpret_cast<float*>(a.data()), 2 * a.size(), -2, 2);
      fill(reinterpret_cast<float*>(b.data()), 2 * b.size(), -2, 2);
      scaled(n, special, a, b, c), print("scaled", c);
      if (n > 0) a[n / 2] = special, b[n / 2 * n] = {0, 1};
      c = b, product(n, a, b, c), print("product", c);
    }
  }
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
