// How long kernels are cut. regions_test.cpp runs those of tests/kernels/programs.tw.
#include "transform/program/parts.h"

#include "frontend/text/kernels.h"
#include "ir/kernel/call.h"
#include "kernels.h"
#include "support.h"
#include "support/text.h"

namespace tilewright::test {
namespace {

// `weights` has `{}` for the number of the layer.
std::string stack_of(int layers, const std::string& parameters, const std::string& weights) {
  std::string text = "kernel stack(x0: f32[M, 8], " + parameters + ") -> (y: f32[M, 8]) {\n";
  for (int layer = 0; layer < layers; ++layer) {
    text += fmt::format("let x{1}[i, j] = max(x{0}[i, j] + sum(k) x{0}[i, k] * {2}k, j], 0)\n",
                        layer, layer + 1, fmt::format(fmt::runtime(weights), layer));
  }
  return text + fmt::format("y[i, j] = sum(k) x{}[i, k] * x0[0, j]\n}}\n", layers);
}

size_t distinct_parts(const std::string& text) {
  std::vector<Diagnostic> diagnostics;
  const text::FileSyntax syntax = text::parse_file("stack.tw", text);
  return parts_of(transform::in_parts(
                      text::build_kernel(syntax.kernels.back(), syntax, {}, diagnostics)))
      .size();
}

TEST(Parts, OfEqualLayersAreOne) {
  Names parameters;
  for (int layer = 0; layer < 24; ++layer)
    parameters.push_back(fmt::format("w{}: f32[8, 8]", layer));
  EXPECT_EQ(distinct_parts(stack_of(24, joined(parameters), "w{}[")), 2);
}

TEST(Parts, ThatCallOtherFunctionsStayApart) {
  std::string text = stack_of(24, "w: f32[24, 8, 8]", "w[{}, ");
  text = replaced(text, "let x1[",
                  "let cos[i, j] = cos(x0[i, j])\nlet sin[i, j] = sin(x0[i, j])\nlet x1[");
  text = replaced(text, "* w[", "* cos[i, k] * sin[i, k] * w[");
  EXPECT_EQ(distinct_parts(text), 4);
}

TEST(Parts, ThatDifferInAPlaneAreOne) {
  EXPECT_EQ(distinct_parts(stack_of(24, "w: f32[24, 8, 8]", "w[{}, ")), 2);
  EXPECT_EQ(distinct_parts(stack_of(24, "w: f32[2, L, 8, 8]", "w[1, {}, ")), 2);
}

}  // namespace
}  // namespace tilewright::test
