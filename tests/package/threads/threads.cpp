// Plans, compiles and calls kernels on several threads at once, for ThreadSanitizer.
#include <array>
#include <future>
#include <iostream>

#include "tilewright/program.h"

namespace {

using namespace tilewright;

Result<Program> product(int factor) {
  return Program::parse(
      "kernel k(a: f32[M, 2], b: f32[2, N]) -> (c: f32[M + 1, N]) { let p = pad(a, high = [1, 0])\n"
      "c[i, j] = sum(k) p[i, k] * b[k, j] * " +
      std::to_string(factor) + " }");
}

float first_result(const Program& program) {
  const Result<Function> function = program.load("", {.compiler = {"cc"}});
  const std::array<float, 2> a = {1, 2};
  std::array<float, 2> c{};
  return function && function->call({Array(a.data(), {1, 2}), Array(a.data(), {2, 1}),
                                     Array(c.data(), {2, 1})})
             ? c[0]
             : -1;
}

}  // namespace

int main() {
  const Result<Program> shared = product(10);
  std::vector<std::future<float>> results;
  for (int factor = 1; factor <= 4; ++factor) {
    results.push_back(std::async(std::launch::async, [factor, &shared] {
      const float own = first_result(*product(factor));
      return own + first_result(*shared);
    }));
  }
  for (auto& result : results) std::cout << result.get() << ' ';
}
