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

std::vector<KernelPtr> parts_in(const std::string& text) {
  std::vector<Diagnostic> diagnostics;
  const text::FileSyntax syntax = text::parse_file("stack.tw", text);
  return parts_of(
      transform::in_parts(text::build_kernel(syntax.kernels.back(), syntax, {}, diagnostics)));
}

size_t distinct_parts(const std::string& text) {
  return parts_in(text).size();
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

// A convolution and its ReLU, then `reader`, and enough layers to make the kernel long.
Names first_part_before(const std::string& reader) {
  const std::string stack =
      replaced(stack_of(24, "image: f32[M + 2, 8], w: f32[24, 8, 8]", "w[{}, "),
               "let x1[i, j] = max(x0[i, j] +",
               "let sums[i < M, j] = sum(r < 3, k) image[i + r, k] * w[r, k, j]\n"
               "let relu[i, j] = max(sums[i, j], 0)\n" +
                   reader + "\nlet x1[i, j] = max(next[0, j] +");
  const KernelPtr first = parts_in(stack).front();
  Names written;
  for (const Node& node : first->body.nodes) append(written, tensors_written(node));
  return written;
}

TEST(Parts, KeepAnEpilogueWithItsProduct) {
  const std::string pad = "let p = pad(relu, low = [1, 0], high = [1, 0], value = 0)\n";
  for (const std::string& reader :
       {pad + "let next[i < M, j] = sum(r < 3, k) p[i + r, k] * w[r, k, j]",
        pad + "let next[i < M, j] = maximum(r < 3) p[i + r, j]",
        std::string("let next[i < M / 2, j] = maximum(r < 2) relu[2 * i + r, j]")})
    EXPECT_EQ(first_part_before(reader), (Names{"sums", "relu"})) << reader;
}

// The elements that get a zero, in a table of 9 by 7.
int64_t zeroed_by(const std::string& statements) {
  std::vector<Diagnostic> diagnostics;
  const text::FileSyntax syntax = text::parse_file(
      "table.tw", "kernel table(x: f32[9, 7]) -> (y: f32[9, 7]) {\n" + statements + "\n}\n");
  const Kernel kernel = transform::without_dead_stores(transform::with_time_loops(
      text::build_kernel(syntax.kernels.back(), syntax, {}, diagnostics)));
  const Statement fill = statements_in(kernel.body).front();
  int64_t count = 0;
  fill.footprint(fill.target).project_out_all_params().foreach_point([&](const isl::point&) {
    ++count;
  });
  return count;
}

TEST(DeadStores, LeaveZerosOnlyWhereTheyStayOrAreRead) {
  EXPECT_EQ(zeroed_by("y[1 <= i < 8, 1 <= j < 6] = x[i, j]"), 63 - 35);
  EXPECT_EQ(zeroed_by("for 1 <= i < 9 { y[i, 1 <= j < 7] = y[i - 1, j - 1] + x[i, j] }"), 9 + 6);
  EXPECT_EQ(zeroed_by("for i < 8 { y[i, j] = y[i + 1, j] + x[i, j] }"), 63);
}

}  // namespace
}  // namespace tilewright::test
