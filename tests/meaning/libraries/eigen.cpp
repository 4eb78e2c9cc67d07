// Build: g++ -std=c++17 -O1 -march=native -ffp-contract=off -fopenmp
// Tiled: product
// A library whose accessors go through layers of templates, and assert their bounds.
#include <eigen3/Eigen/Core>

#include "../data.h"

APART void product(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b, Eigen::MatrixXf& c) {
  for (Eigen::Index i = 0; i < c.rows(); ++i)
    for (Eigen::Index j = 0; j < c.cols(); ++j)
      for (Eigen::Index k = 0; k < a.cols(); ++k) c(i, j) += a(i, k) * b(k, j);
}

int main() {
  for (const int n : {0, 1, 7, 131}) {
    Eigen::MatrixXf a(n, n + 3), b(n + 3, n + 1), c(n, n + 1);
    for (Eigen::MatrixXf* own : {&a, &b, &c}) fill(own->data(), own->size(), -1, 1);
    product(a, b, c);
    show("product", c.data(), c.size() * sizeof(float));
  }
}
