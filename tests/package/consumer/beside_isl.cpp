// A program with an isl of its own, whose C++ wrappers it uses too.
#include <isl/cpp.h>

#include <iostream>

#include "tilewright/program.h"

int main() {
  const isl::ctx context(isl_ctx_alloc());
  const isl::set own(context, "{ [i] : 0 <= i < 7 }");
  const auto program =
      tilewright::Program::parse("kernel k(x: f32[N]) -> (y: f32[N]) { y[i] = x[i + 1] }");
  std::cout << own.lexmax() << ' ' << program.failure().message << '\n';
}
