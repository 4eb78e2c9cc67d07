// Input past each stated limit. bench/limits.py measures how soon the answer comes.
#include "support.h"

namespace tilewright::test {
namespace {

using Limits = WithFiles;

std::string repeated(const std::string& pattern, int count) {
  std::string text;
  for (int index = 0; index < count; ++index) text += fmt::format(fmt::runtime(pattern), index);
  return text;
}

void expect_refused(const std::string& source, const std::string& reason) {
  const Outcome outcome = tilewright({"compile", "-", "--strict"}, source);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err.substr(0, 500), HasSubstr(reason));
}

TEST_F(Limits, OfACRegion) {
  const std::string loop = "for (int i{0} = 0; i{0} < n; i{0}++)\n";
  for (const int depth : {17, 33})
    expect_refused(region(repeated(loop, depth) + "C[i0][i1] += 1;\n"), "nest deeper than 16");
  expect_refused(region(repeated(loop + "C[{0}][i{0}] = 1;\n", 65)), "more than 64 nests");
  expect_refused(region(repeated(loop, 1) + "{" + repeated("C[{0}][i0] += 1;\n", 257) + "}\n"),
                 "more than 256 statements");
  expect_refused(std::string((16 << 20) + 1, '\n'), "limit of 16 MiB");
}

TEST_F(Limits, OfASchedule) {
  const std::string kernel = "kernel k(x: f32[M]) -> (y: f32[M]) { y[i] = x[i] }\nschedule k {\n";
  expect_refused(kernel + repeated("tile(y, i = 5)\n", 33) + "}", "nest deeper than 32");
  expect_refused(kernel + repeated("let (a{0}, b{0}) = split(y, i, at = 1)\n", 4097) + "}", "4096");
}

// isl's own count of operations would allow minutes of pivots on this.
TEST_F(Limits, OfIslsArithmetic) {
  const std::string nest =
      "void f(int n, double A[n][n]) {\n"
      "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) {\n" +
      repeated(
          "if ((i * 1{0} + j * 7 + k) % 2{0} < 5)\n"
          "A[(i * 1{0} + k) / 7][(j + k * 3) % 13] += A[(j * 5 + i) / 3][(k + {0} * i) % 17];\n",
          9) +
      "}}\n";
  EXPECT_THAT(tilewright({"explain", "-"}, nest).out, HasSubstr("isl operations"));
}

}  // namespace
}  // namespace tilewright::test
