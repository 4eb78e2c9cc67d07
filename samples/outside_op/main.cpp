// Tiles the range of each row so far, fuses the op from outside into it, and runs the result.
#include <iostream>

#include "running_extremes.h"
#include "tilewright/program.h"

namespace {

constexpr const char* kKernel = R"(
kernel range_so_far(x: i32[M, N]) -> (y: i32[M, N]) {
  let (least, greatest) = running_extremes(x)
  y[i, j] = greatest[i, j] - least[i, j]
})";

template <typename Value>
Value or_exit(tilewright::Result<Value> result) {
  if (result) return std::move(*result);
  std::cerr << render(result.failure());
  std::exit(1);
}

}  // namespace

int main() {
  using tilewright::Array;
  tilewright::Program program = or_exit(tilewright::Program::parse(
      kKernel, {.ops = {{"running_extremes", sample::running_extremes}}}));
  for (const char* step :
       {"let rows = tile(y, i = multisize(2))", "fuse(least, into = rows)", "parallel(rows)"})
    or_exit(program.apply(step));
  std::cout << or_exit(program.ir());

  const std::vector<int32_t> x = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
  std::vector<int32_t> y(x.size());
  or_exit(or_exit(program.load()).call({Array(x.data(), {3, 4}), Array(y.data(), {3, 4})}));
  for (const int32_t value : y) std::cout << value << ' ';
  std::cout << '\n';
}
